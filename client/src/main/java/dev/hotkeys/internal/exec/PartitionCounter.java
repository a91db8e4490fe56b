package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.RowFunction;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.AccumulatorV2;

/**
 * Counts the rows that go to each shuffle partition. As a filter, it passes them all. Spark records
 * only compressed bytes, which hide a key of many equal rows. A retried task is counted again, so a
 * count can be too high but never too low.
 */
final class PartitionCounter extends AccumulatorV2<Integer, long[]> implements RowFunction.Passing {
  private static final long serialVersionUID = 1L;

  private final long[] rows;

  PartitionCounter(int partitions) {
    rows = new long[partitions];
  }

  @Override
  public Object apply(UnsafeRow partition) {
    rows[partition.getInt(0)]++;
    return true;
  }

  @Override
  public boolean isPure() {
    return false;
  }

  @Override
  public void add(Integer partition) {
    rows[partition]++;
  }

  @Override
  public boolean isZero() {
    return Arrays.stream(rows).allMatch(count -> count == 0);
  }

  @Override
  public AccumulatorV2<Integer, long[]> copy() {
    PartitionCounter copy = new PartitionCounter(rows.length);
    copy.merge(this);
    return copy;
  }

  @Override
  public synchronized void reset() {
    Arrays.fill(rows, 0);
  }

  @Override
  public synchronized void merge(AccumulatorV2<Integer, long[]> other) {
    long[] more = other.value();
    Arrays.setAll(rows, partition -> rows[partition] + more[partition]);
  }

  @Override
  public synchronized long[] value() {
    return rows.clone();
  }

  @Override
  public String toString() {
    return "hotkey_tally";
  }
}
