package dev.hotkeys.profile;

import static dev.hotkeys.profile.KeySketch.plus;

import dev.hotkeys.schema.Partner.Duplicates;
import dev.hotkeys.schema.Totals;
import java.util.Arrays;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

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

  static long[] merge(long[] left, long[] right) {
    Tally merged = new Tally(left);
    Arrays.setAll(merged.sums, sum -> plus(left[sum], right[sum]));
    merged.sketch.merge(sketchState(right));
    return merged.state();
  }

  /**
   * Counts a row in the form of {@link KeyLayout}, which may stand for a group of rows. A null or
   * negative weight counts as zero.
   */
  void add(UnsafeRow row, KeyLayout layout, UnknownValues unknown) {
    long rows = KeyLayout.word(row, 1 + ROWS);
    long bytes = Math.max(0, KeyLayout.word(row, 1 + BYTES));
    long cost = Math.max(0, KeyLayout.word(row, 1 + COST));
    count(ROWS, rows, bytes);
    sums[COST] = plus(sums[COST], cost);
    if (KeyLayout.hasNull(row)) {
      count(NULL_ROWS, rows, bytes);
    } else {
      if (unknown.areIn(row)) {
        count(UNKNOWN_ROWS, rows, bytes);
      }
      if (rows > 1) {
        count(REPEATED_KEYS, 1, rows - 1);
      }
    }
    if (layout.isOversized(row)) {
      sums[OVERSIZED_ROWS] += rows;
    } else {
      int identity = layout.arrange(row);
      sketch.add(
          KeyLayout.memory(row),
          KeyLayout.keyOffset(row),
          identity,
          KeyLayout.length(row),
          rows,
          bytes,
          cost);
    }
  }

  long[] state() {
    return join(sums, sketch.state());
  }

  KeySketch sketch() {
    return sketch;
  }

  Totals totals() {
    return new Totals(
        sums[ROWS],
        sums[BYTES],
        sums[COST],
        sums[NULL_ROWS],
        sums[NULL_BYTES],
        sums[UNKNOWN_ROWS],
        sums[UNKNOWN_BYTES],
        sums[OVERSIZED_ROWS]);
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
