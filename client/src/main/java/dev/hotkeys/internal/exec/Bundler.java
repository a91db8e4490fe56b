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
  private static final int MAX_BUNDLE_BYTES = 8 << 10;

  private final Iterator<InternalRow> rows;
  private final UnsafeProjection placeOf;
  private final int[] addresses;
  private final PartitionCounter counter;
  private final Bundle[] bundles;
  private final int fullBytes;
  private int drained;
  private @Nullable UnsafeRow ready;

  private final Bundle piece = new Bundle();
  private @Nullable UnsafeRow largeRow;
  private int largeRowAddress;
  private int largeRowSent;

  /**
   * @param placeOf gives a row's partition, and whether it is hot
   * @param taskBytes the most that the unfinished bundles hold. Their buffers take twice as much.
   */
  Bundler(
      Iterator<InternalRow> rows,
      UnsafeProjection placeOf,
      int[] addresses,
      PartitionCounter counter,
      int taskBytes) {
    this.counter = counter;
    this.rows = rows;
    this.placeOf = placeOf;
    this.addresses = addresses;
    this.bundles = Stream.generate(Bundle::new).limit(2L * addresses.length).toArray(Bundle[]::new);
    this.fullBytes = Math.min(MAX_BUNDLE_BYTES, taskBytes / bundles.length);
  }

  @Override
  public boolean hasNext() {
    while (ready == null && largeRow == null && drained == 0 && rows.hasNext()) {
      add((UnsafeRow) rows.next());
    }
    if (ready == null && largeRow != null) {
      largeRowSent = piece.addPiece(largeRow, largeRowSent);
      ready = piece.take(largeRowAddress, Integer.MAX_VALUE);
      if (largeRowSent == largeRow.getSizeInBytes()) {
        largeRow = null;
      }
    }
    while (ready == null && drained < bundles.length) {
      takeIfOver(0, drained++);
    }
    return ready != null;
  }

  private void add(UnsafeRow row) {
    UnsafeRow place = placeOf.apply(row);
    int partition = place.getInt(0);
    boolean isHot = place.getBoolean(1);
    counter.count(partition, isHot, row.getSizeInBytes());
    if (row.getSizeInBytes() > Bundle.MAX_ROW_BYTES) {
      largeRow = row;
      largeRowAddress = addresses[partition];
      largeRowSent = 0;
    } else {
      int index = 2 * partition + (isHot ? 1 : 0);
      bundles[index].add(row);
      takeIfOver(fullBytes, index);
    }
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
