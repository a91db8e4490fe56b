package dev.hotkeys.profile;

import static dev.hotkeys.profile.KeySketch.BYTES;
import static dev.hotkeys.profile.KeySketch.COST;
import static dev.hotkeys.profile.KeySketch.ROWS;
import static dev.hotkeys.profile.KeySketch.WEIGHTS;

import java.util.Arrays;

/**
 * Sums of weights by hash, which stand in for the keys that are too light for a sketch's table.
 *
 * <p>A bucket is never less than any untracked key that hashes to it. It takes in rows until it
 * would pass a limit, which stays about twice as far above the start as the mean bucket. So a rare
 * key costs three additions, and a heavy one soon overflows its bucket and gets an entry.
 */
final class Buckets {
  private final long[] sums;
  private final int shift;
  private final long[] start;

  // Any limits keep the bounds true, so it does no harm if what was offered wraps around.
  private long offeredRows;
  private long offeredBytes;
  private long offeredCost;
  private long rowLimit;
  private long byteLimit;
  private long costLimit;

  /** For a table of {@code capacity} keys, where no untracked key has passed {@code floors}. */
  Buckets(int capacity, long[] floors) {
    int count = Integer.highestOneBit(2 * capacity);
    shift = Long.numberOfLeadingZeros(count - 1);
    start = floors.clone();
    sums = new long[WEIGHTS * count];
    Arrays.setAll(sums, i -> floors[i % WEIGHTS]);
  }

  /**
   * Takes in rows of untracked keys, but for those whose buckets would pass a limit.
   *
   * @param listed holds {@code count} rows of the batch, and gets the refused ones at its start
   * @return how many were refused
   */
  int offer(Batch batch, int[] listed, int count) {
    int refused = 0;
    for (int i = 0; i < count; i++) {
      int row = listed[i];
      if (!offer(batch.headers[row], batch.rows[row], batch.bytes[row], batch.costs[row])) {
        listed[refused++] = row;
      }
    }
    return refused;
  }

  boolean offer(long header, long rows, long bytes, long cost) {
    offeredRows += rows;
    offeredBytes += bytes;
    offeredCost += cost;
    return absorb(header, rows, bytes, cost);
  }

  /** Lets the limits catch up with what was offered. */
  void raiseLimits() {
    rowLimit = limit(ROWS, offeredRows);
    byteLimit = limit(BYTES, offeredBytes);
    costLimit = limit(COST, offeredCost);
  }

  long offeredRows() {
    return offeredRows;
  }

  /** The most that an untracked key with this header can weigh. */
  long bound(long header, int weight) {
    return sums[bucket(header) + weight];
  }

  /** The most that any untracked key can weigh. */
  long highest(int weight) {
    long highest = 0;
    for (int i = weight; i < sums.length; i += WEIGHTS) {
      highest = Math.max(highest, sums[i]);
    }
    return highest;
  }

  /** Answers for a key that leaves the table. */
  void cover(long header, int weight, long upper) {
    sums[bucket(header) + weight] = Math.max(bound(header, weight), upper);
  }

  private boolean absorb(long header, long rows, long bytes, long cost) {
    int at = bucket(header);
    long newRows = sums[at + ROWS] + rows;
    long newBytes = sums[at + BYTES] + bytes;
    long newCost = sums[at + COST] + cost;
    long room = (rowLimit - newRows) | (byteLimit - newBytes) | (costLimit - newCost);
    // A sign bit marks a limit that is passed, or a sum that wrapped around.
    if ((room | newBytes | newCost) < 0) {
      return false;
    }
    sums[at + ROWS] = newRows;
    sums[at + BYTES] = newBytes;
    sums[at + COST] = newCost;
    return true;
  }

  private long limit(int weight, long offered) {
    return KeySketch.plus(start[weight], offered >>> (Long.SIZE - 1 - shift));
  }

  private int bucket(long header) {
    return WEIGHTS * (int) (header >>> shift);
  }
}
