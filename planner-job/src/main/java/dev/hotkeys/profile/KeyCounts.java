package dev.hotkeys.profile;

import static dev.hotkeys.profile.KeySketch.plus;

import dev.hotkeys.schema.Partner.Duplicates;
import dev.hotkeys.schema.Totals;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.apache.commons.lang3.ArrayUtils;

/**
 * What has been counted for one key expression: exact sums, and the sketch. Between tasks it
 * travels as one array of longs, which suits any serializer.
 */
final class KeyCounts {
  private static final int ROWS = 0;
  private static final int BYTES = 1;
  private static final int COST = 2;
  private static final int NULL_ROWS = 3;
  private static final int NULL_BYTES = 4;
  private static final int UNKNOWN_ROWS = 5;
  private static final int UNKNOWN_BYTES = 6;
  private static final int OVERSIZED_ROWS = 7;
  private static final int REPEATED_KEYS = 8;
  private static final int EXTRA_ROWS = 9;
  private static final int SUMS = 10;

  private final long[] sums;
  private final KeySketch sketch;

  KeyCounts(long[] state) {
    sums = Arrays.copyOf(state, SUMS);
    sketch = new KeySketch(sketchState(state));
  }

  /** The state of a tally that has counted nothing. */
  static long[] empty(long[] sketchState) {
    return join(new long[SUMS], sketchState);
  }

  /** The tally of all that the states have counted. */
  static KeyCounts merge(List<long[]> states) {
    KeyCounts merged = new KeyCounts(states.get(0));
    states.subList(1, states.size()).forEach(merged::merge);
    return merged;
  }

  void merge(long[] state) {
    Arrays.setAll(sums, sum -> plus(sums[sum], state[sum]));
    sketch.merge(sketchState(state));
  }

  /** Counts a row, which may stand for a group of rows, in the sums that its key belongs to. */
  void classify(KeyWriter key, long rows, long bytes, UnknownValues unknown) {
    if (key.hasNull()) {
      count(NULL_ROWS, rows, bytes);
    } else {
      if (unknown.areIn(key)) {
        count(UNKNOWN_ROWS, rows, bytes);
      }
      if (rows > 1) {
        count(REPEATED_KEYS, 1, rows - 1);
      }
    }
  }

  /** Counts the rows in the totals. */
  void add(RowBuffer batch) {
    long rows = 0;
    long bytes = 0;
    long cost = 0;
    for (int row = 0; row < batch.size; row++) {
      rows += batch.rows[row];
      bytes = plus(bytes, batch.bytes[row]);
      cost = plus(cost, batch.costs[row]);
    }
    add(rows, bytes, cost);
  }

  /** Counts a row that no batch gets in the totals. */
  void addOversized(long rows, long bytes, long cost) {
    sums[OVERSIZED_ROWS] += rows;
    add(rows, bytes, cost);
  }

  long[] state() {
    return join(sums, sketch.state());
  }

  KeySketch sketch() {
    return sketch;
  }

  /** The sums, each put through {@code scale}. */
  Totals totals(LongUnaryOperator scale) {
    long[] scaled = Arrays.stream(sums).map(scale).toArray();
    return new Totals(
        scaled[ROWS],
        scaled[BYTES],
        scaled[COST],
        scaled[NULL_ROWS],
        scaled[NULL_BYTES],
        scaled[UNKNOWN_ROWS],
        scaled[UNKNOWN_BYTES],
        scaled[OVERSIZED_ROWS]);
  }

  boolean isEmpty() {
    return sums[ROWS] == 0;
  }

  /** Meaningful where each key came as one group. */
  Duplicates duplicates() {
    return new Duplicates(sums[REPEATED_KEYS], sums[EXTRA_ROWS]);
  }

  private void add(long rows, long bytes, long cost) {
    count(ROWS, rows, bytes);
    sums[COST] = plus(sums[COST], cost);
  }

  /** Adds to a sum and to the one after it. */
  private void count(int pair, long first, long second) {
    sums[pair] += first;
    sums[pair + 1] = plus(sums[pair + 1], second);
  }

  private static long[] sketchState(long[] state) {
    return Arrays.copyOfRange(state, SUMS, state.length);
  }

  private static long[] join(long[] sums, long[] sketchState) {
    return ArrayUtils.addAll(sums, sketchState);
  }
}
