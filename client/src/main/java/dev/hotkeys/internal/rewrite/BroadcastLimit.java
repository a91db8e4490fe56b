package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Heaps;
import org.apache.spark.SparkContext;

/**
 * The most that one rewrite may broadcast.
 *
 * @param bytes the limit of the rows themselves
 * @param heapBytes the limit of their hash table
 */
public record BroadcastLimit(long bytes, long heapBytes) {
  /** The driver holds the rows, their hash table and its blocks at once, beside its other work. */
  private static final int HEAP_SHARES = 8;

  /**
   * {@code operators} is how many of the query's operators have a plan, since each may broadcast.
   */
  public static BroadcastLimit of(SparkContext context, long configuredBytes, long operators) {
    long heap = Math.min(Heaps.driverBytes(), Heaps.executorBytes(context));
    long maxResult = context.getConf().getSizeAsBytes("spark.driver.maxResultSize", "1g");
    return new BroadcastLimit(
        maxResult > 0 ? Math.min(configuredBytes, maxResult / 2) : configuredBytes,
        heap / HEAP_SHARES / Math.max(1, operators));
  }
}
