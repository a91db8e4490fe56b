package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.RowFunction;
import dev.hotkeys.internal.spark.RowWidth;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.AccumulatorV2;

/**
 * Counts the rows and bytes that go to each shuffle partition. Spark records only compressed bytes,
 * which hide a key of many equal rows. A retried task is counted again, so a count can be too high
 * but never too low. As a filter it takes the arguments of {@link #count}, and passes every row.
 */
final class PartitionCounter extends AccumulatorV2<UnsafeRow, PartitionCounter>
    implements RowFunction.Passing {
  private static final long serialVersionUID = 1L;

  private final long[] rows;
  private final long[] bytes;
  private final boolean[] salted;
  private long widestRow;

  PartitionCounter(int partitions) {
    rows = new long[partitions];
    bytes = new long[partitions];
    salted = new boolean[partitions];
  }

  void count(int partition, boolean isHot, long width) {
    rows[partition]++;
    bytes[partition] += width;
    salted[partition] |= isHot;
    widestRow = Math.max(widestRow, width);
  }

  long allRows() {
    return Arrays.stream(rows).sum();
  }

  long rows(int partition) {
    return rows[partition];
  }

  /** What the partition's rows take in a hash table, or as objects on the heap. */
  long bytesInMemory(int partition) {
    return bytes[partition] + rows[partition] * RowWidth.OVERHEAD_BYTES;
  }

  boolean hasSaltedRows(int partition) {
    return salted[partition];
  }

  long widestRow() {
    return widestRow;
  }

  @Override
  public Object apply(UnsafeRow arguments) {
    add(arguments);
    return true;
  }

  @Override
  public boolean isPure() {
    return false;
  }

  @Override
  public void add(UnsafeRow arguments) {
    count(arguments.getInt(0), arguments.getBoolean(1), arguments.getLong(2));
  }

  @Override
  public boolean isZero() {
    return allRows() == 0;
  }

  @Override
  public synchronized PartitionCounter copy() {
    PartitionCounter copy = new PartitionCounter(rows.length);
    copy.merge(this);
    return copy;
  }

  @Override
  public synchronized void reset() {
    Arrays.fill(rows, 0);
    Arrays.fill(bytes, 0);
    Arrays.fill(salted, false);
    widestRow = 0;
  }

  @Override
  public synchronized void merge(AccumulatorV2<UnsafeRow, PartitionCounter> other) {
    PartitionCounter more = (PartitionCounter) other;
    for (int partition = 0; partition < rows.length; partition++) {
      rows[partition] += more.rows[partition];
      bytes[partition] += more.bytes[partition];
      salted[partition] |= more.salted[partition];
    }
    widestRow = Math.max(widestRow, more.widestRow);
  }

  /** The counts so far, which later tasks do not change. */
  @Override
  public PartitionCounter value() {
    return copy();
  }

  @Override
  public String toString() {
    return "hotkey_count";
  }
}
