package dev.hotkeys.internal.exec;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The tallies of one query. Equal shuffles share one, so that Spark can still run them once. */
public final class PartitionCounters {
  private final SparkContext context;
  private final Map<List<Object>, PartitionCounter> byShuffle = new HashMap<>();

  public PartitionCounters(SparkContext context) {
    this.context = context;
  }

  PartitionCounter of(LogicalPlan shuffle, boolean hotRowsOnly, int partitions) {
    return byShuffle.computeIfAbsent(
        List.of(shuffle.canonicalized(), hotRowsOnly),
        unused -> {
          PartitionCounter tally = new PartitionCounter(partitions);
          context.register(tally);
          return tally;
        });
  }
}
