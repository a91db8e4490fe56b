package dev.hotkeys.profile;

import static dev.hotkeys.profile.KeySketch.WEIGHTS;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts one task's rows into a sketch, a batch at a time.
 *
 * <p>A row goes to its key's entry if there is one. Otherwise the key gets an entry, which a rare
 * key soon loses again. Once many have, {@link HashBuckets} spare rare keys that round trip. Each
 * of these steps is a short loop over the batch, whose branches go mostly one way.
 */
final class SketchUpdater {
  /** HashBuckets cost a late key its first rows, so small inputs do without them. */
  private static final int EVICTIONS_BEFORE_BUCKETS = 50_000;

  private final KeySketch sketch;
  private final int[] absent = new int[RowBuffer.SIZE];
  private final int[] doubtful = new int[RowBuffer.SIZE];
  private @Nullable HashBuckets buckets;
  private long evictionsBeforeBuckets;
  private long nextSweep;

  SketchUpdater(KeySketch sketch) {
    this(sketch, EVICTIONS_BEFORE_BUCKETS);
  }

  SketchUpdater(KeySketch sketch, int evictionsBeforeBuckets) {
    this.sketch = sketch;
    this.evictionsBeforeBuckets = evictionsBeforeBuckets;
  }

  /**
   * Adds the rows and empties the batch. A key's words past its identity are from its first row.
   */
  void add(RowBuffer batch, long[] keys) {
    int doubtfulCount = sort(batch);
    int absentCount = addToEntries(batch, keys, doubtfulCount);
    if (buckets != null) {
      absentCount = buckets.offer(batch, absent, absentCount);
    }
    admit(batch, keys, absentCount);
    batch.size = 0;
    if (buckets != null && buckets.offeredRows() > nextSweep) {
      // An emptier table is faster.
      nextSweep = 2 * buckets.offeredRows() + sketch.capacity();
      sketch.dropWithin(buckets);
    }
  }

  /** Leaves the floors to answer for all untracked keys. Until then the sketch's do not hold. */
  void finish() {
    for (int weight = 0; buckets != null && weight < WEIGHTS; weight++) {
      sketch.raiseFloor(weight, buckets.highest(weight));
    }
    buckets = null;
  }

  /** Lists each row as absent or doubtful, without a branch, and counts the doubtful. */
  private int sort(RowBuffer batch) {
    KeyTable table = sketch.table();
    int count = 0;
    for (int row = 0; row < batch.size; row++) {
      absent[row - count] = row;
      doubtful[count] = row;
      count += table.mayHold(batch.headers[row]);
    }
    return count;
  }

  /** Moves the doubtful rows that have no entry to the absent ones, and counts those. */
  private int addToEntries(RowBuffer batch, long[] keys, int doubtfulCount) {
    KeyTable table = sketch.table();
    int absentCount = batch.size - doubtfulCount;
    for (int i = 0; i < doubtfulCount; i++) {
      int row = doubtful[i];
      int entry = table.find(batch.headers[row], keys, batch.starts[row]);
      if (entry == 0) {
        absent[absentCount++] = row;
      } else {
        sketch.see(entry, batch.rows[row], batch.bytes[row], batch.costs[row]);
      }
    }
    return absentCount;
  }

  private void admit(RowBuffer batch, long[] keys, int count) {
    for (int i = 0; i < count; i++) {
      int row = absent[i];
      UntrackedBounds untracked = buckets == null ? sketch.floors() : buckets;
      // An earlier row of the batch may have made the entry.
      int entry = sketch.table().find(batch.headers[row], keys, batch.starts[row]);
      if (entry == 0) {
        entry = sketch.insert(batch.headers[row], keys, batch.starts[row], untracked);
      }
      sketch.see(entry, batch.rows[row], batch.bytes[row], batch.costs[row]);
      if (sketch.overflows()) {
        evictionsBeforeBuckets -= sketch.evict(untracked);
        if (buckets == null && evictionsBeforeBuckets <= 0) {
          long[] floors = IntStream.range(0, WEIGHTS).mapToLong(sketch::floor).toArray();
          buckets = new HashBuckets(sketch.capacity(), floors);
        }
      }
    }
  }
}
