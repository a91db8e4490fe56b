package dev.hotkeys.internal.exec;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one task's rows into {@link Bundle}s, and puts out each as it fills. Every partition has
 * two, so that hot rows travel apart from the rest: they compress better and join faster.
 */
final class Bundler implements Iterator<InternalRow> {
  /** The most that a task's unfinished bundles hold. Their buffers take up to twice as much. */
  private static final int TASK_BYTES = 4 << 20;

  private static final int MAX_BUNDLE_BYTES = 8 << 10;

  private final Iterator<InternalRow> rows;
  private final UnsafeProjection placeOf;
  private final int[] addresses;
  private final PartitionCounter tally;
  private final Bundle[] bundles;
  private final int fullBytes;
  private int drained;
  private @Nullable UnsafeRow ready;

  /** {@code placeOf} gives a row's partition, and whether it counts in the tally. */
  Bundler(
      Iterator<InternalRow> rows,
      UnsafeProjection placeOf,
      int[] addresses,
      PartitionCounter tally) {
    this.tally = tally;
    this.rows = rows;
    this.placeOf = placeOf;
    this.addresses = addresses;
    this.bundles = Stream.generate(Bundle::new).limit(2L * addresses.length).toArray(Bundle[]::new);
    this.fullBytes = Math.min(MAX_BUNDLE_BYTES, TASK_BYTES / bundles.length);
  }

  @Override
  public boolean hasNext() {
    while (ready == null && drained == 0 && rows.hasNext()) {
      InternalRow row = rows.next();
      UnsafeRow place = placeOf.apply(row);
      int index = 2 * place.getInt(0);
      if (place.getBoolean(1)) {
        tally.apply(place);
        index++;
      }
      bundles[index].add((UnsafeRow) row);
      takeIfOver(fullBytes, index);
    }
    while (ready == null && drained < bundles.length) {
      takeIfOver(0, drained++);
    }
    return ready != null;
  }

  private void takeIfOver(int bytes, int index) {
    if (bundles[index].size() > bytes) {
      ready = bundles[index].take(addresses[index / 2], 2 * fullBytes);
    }
  }

  @Override
  public InternalRow next() {
    UnsafeRow bundle = hasNext() ? ready : null;
    if (bundle == null) {
      throw new NoSuchElementException();
    }
    ready = null;
    return bundle;
  }
}
