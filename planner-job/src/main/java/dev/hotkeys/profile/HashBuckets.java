package dev.hotkeys.profile;

import static dev.hotkeys.profile.KeySketch.BYTES;
import static dev.hotkeys.profile.KeySketch.COST;
import static dev.hotkeys.profile.KeySketch.ROWS;
import static dev.hotkeys.profile.KeySketch.WEIGHTS;
import static dev.hotkeys.profile.KeySketch.plus;

/**
 * Sums of weights by hash, which stand in for the keys that are too light for a sketch's table.
 *
 * <p>A bucket is never less than any untracked key that hashes to it. It takes in rows until it
 * would pass a limit, which stays about twice as far above the start as the mean bucket. So a rare
 * key costs one addition, and a heavy one soon overflows its bucket and gets an entry.
 *
 * <p>A bucket is one word, so that all of them stay in the processor's cache during a scan. It has
 * a field for each weight, which counts units above the start. A unit is the least power of two
 * that makes the limit fit, and every amount is rounded up to whole units.
 */
final class HashBuckets implements UntrackedBounds {
  /** A field has two more bits: one for the carry of a sum, and a guard for comparing it. */
  private static final int VALUE_BITS = 19;

  private static final int FIELD_BITS = VALUE_BITS + 2;
  private static final long MOST = (1L << VALUE_BITS) - 1;
  private static final long GUARDS = pack(1, 1, 1) << (FIELD_BITS - 1);

  private final long[] sums;
  private final int shift;
  private final long[] start;
  private final long[] offered = new long[WEIGHTS];
  private final int[] unitBits = new int[WEIGHTS];

  /** For a table of {@code capacity} keys, where no untracked key has passed {@code floors}. */
  HashBuckets(int capacity, long[] floors) {
    sums = new long[Integer.highestOneBit(2 * capacity)];
    shift = Long.numberOfLeadingZeros(sums.length - 1);
    start = floors.clone();
  }

  /**
   * Takes in rows of untracked keys, but for those whose buckets would pass a limit.
   *
   * @param listed holds {@code count} rows of the batch, and gets the refused ones at its start
   * @return how many were refused
   */
  int offer(RowBuffer batch, int[] listed, int count) {
    long limits = pack(limit(ROWS), limit(BYTES), limit(COST)) | GUARDS;
    int rowBits = unitBits[ROWS];
    int byteBits = unitBits[BYTES];
    int costBits = unitBits[COST];
    // Any limits keep the bounds true, so it does no harm if these wrap around.
    long allRows = 0;
    long allBytes = 0;
    long allCost = 0;
    int refused = 0;
    for (int i = 0; i < count; i++) {
      int row = listed[i];
      allRows += batch.rows[row];
      allBytes += batch.bytes[row];
      allCost += batch.costs[row];
      long rows = units(batch.rows[row], rowBits);
      long bytes = units(batch.bytes[row], byteBits);
      long cost = units(batch.costs[row], costBits);
      int bucket = bucket(batch.headers[row]);
      long sum = sums[bucket] + pack(rows, bytes, cost);
      // A field that passes its limit borrows the guard.
      if ((((rows | bytes | cost) & ~MOST) | (~(limits - sum) & GUARDS)) == 0) {
        sums[bucket] = sum;
      } else {
        listed[refused++] = row;
      }
    }
    offered[ROWS] += allRows;
    offered[BYTES] += allBytes;
    offered[COST] += allCost;
    return refused;
  }

  long offeredRows() {
    return offered[ROWS];
  }

  @Override
  public long bound(long header, int weight) {
    return weigh(field(sums[bucket(header)], weight), weight);
  }

  /** The most that any untracked key can weigh. */
  long highest(int weight) {
    long highest = 0;
    for (long sum : sums) {
      highest = Math.max(highest, field(sum, weight));
    }
    return weigh(highest, weight);
  }

  @Override
  public void cover(long header, int weight, long upper) {
    long units = fit(Math.max(0, upper - start[weight]), weight);
    raise(bucket(header), weight, Math.max(0, units - field(sums[bucket(header)], weight)));
  }

  private long limit(int weight) {
    return fit(offered[weight] >>> (Long.SIZE - 1 - shift), weight);
  }

  /** The amount in units, after doubling them as often as it takes for that to fit a field. */
  private long fit(long amount, int weight) {
    while (units(amount, unitBits[weight]) > MOST) {
      unitBits[weight]++;
      for (int bucket = 0; bucket < sums.length; bucket++) {
        raise(bucket, weight, -(field(sums[bucket], weight) / 2));
      }
    }
    return units(amount, unitBits[weight]);
  }

  private void raise(int bucket, int weight, long units) {
    sums[bucket] += units << (FIELD_BITS * weight);
  }

  private long weigh(long units, int weight) {
    boolean fits = units <= Long.MAX_VALUE >> unitBits[weight];
    return fits ? plus(start[weight], units << unitBits[weight]) : Long.MAX_VALUE;
  }

  private int bucket(long header) {
    return (int) (header >>> shift);
  }

  /** Rounded up. */
  private static long units(long amount, int bits) {
    return -(-amount >> bits);
  }

  private static long field(long sum, int weight) {
    return sum >>> (FIELD_BITS * weight) & MOST;
  }

  private static long pack(long rows, long bytes, long cost) {
    return rows << (FIELD_BITS * ROWS)
        | bytes << (FIELD_BITS * BYTES)
        | cost << (FIELD_BITS * COST);
  }
}
