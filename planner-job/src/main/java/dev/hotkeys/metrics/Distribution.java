package dev.hotkeys.metrics;

import java.util.Arrays;
import java.util.Collection;
import java.util.function.ToLongFunction;

/** One measure over many tasks. Percentiles are by nearest rank, and all is zero for no tasks. */
public record Distribution(long median, long p95, long max, long total) {

  public static <T> Distribution of(Collection<T> items, ToLongFunction<T> measure) {
    long[] values = items.stream().mapToLong(measure).sorted().toArray();
    if (values.length == 0) {
      return new Distribution(0, 0, 0, 0);
    }
    return new Distribution(
        percentile(values, 50),
        percentile(values, 95),
        values[values.length - 1],
        Arrays.stream(values).sum());
  }

  /** The maximum over the median: 1 for even tasks. A median of zero counts as one unit. */
  public double imbalance() {
    return max == 0 ? 1 : (double) max / Math.max(1, median);
  }

  private static long percentile(long[] sorted, int percent) {
    return sorted[(int) (((long) sorted.length * percent + 99) / 100) - 1];
  }
}
