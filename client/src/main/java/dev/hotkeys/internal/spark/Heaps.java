package dev.hotkeys.internal.spark;

import org.apache.spark.SparkContext;

/** The heap of the executors and of the driver, as Spark's settings give it. */
public final class Heaps {
  /** What Spark sets aside for itself before it divides a heap. */
  private static final long RESERVED_BYTES = 300L << 20;

  private Heaps() {}

  public static long driverBytes() {
    return Math.max(0, Runtime.getRuntime().maxMemory() - RESERVED_BYTES);
  }

  public static long executorBytes(SparkContext context) {
    long heap = context.getConf().getSizeAsMb("spark.executor.memory", "1g") << 20;
    return context.isLocal() ? driverBytes() : Math.max(0, heap - RESERVED_BYTES);
  }
}
