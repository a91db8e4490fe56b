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
final class Tally {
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

  Tally(long[] state) {
    sums = Arrays.copyOf(state, SUMS);
    sketch = new KeySketch(sketchState(state));
  }

  /** The state of a tally that has counted nothing. */
  static long[] empty(long[] sketchState) {
    return join(new long[SUMS], sketchState);
  }

  /** The tally of all that the states have counted. */
  static Tally merge(List<long[]> states) {
    Tally merged = new Tally(states.get(0));
    for (long[] state : states.subList(1, states.size())) {
      Arrays.setAll(merged.sums, sum -> plus(merged.sums[sum], state[sum]));
      merged.sketch.merge(sketchState(state));
    }
    return merged;
  }

  /** Counts a row, which may stand for a group of rows, in the sums alone. */
  void add(KeyWriter key, long rows, long bytes, long cost, UnknownValues unknown) {
    count(ROWS, rows, bytes);
    sums[COST] = plus(sums[COST], cost);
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
    if (key.isOversized()) {
      sums[OVERSIZED_ROWS] += rows;
    }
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
