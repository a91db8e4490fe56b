package dev.hotkeys.balance;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The tallies of one query. Equal shuffles share one, so that Spark can still run them once. */
public final class Tallies {
  private final SparkContext context;
  private final Map<List<Object>, Tally> byShuffle = new HashMap<>();

  public Tallies(SparkContext context) {
    this.context = context;
  }

  Tally of(LogicalPlan shuffle, boolean hotRowsOnly, int partitions) {
    return byShuffle.computeIfAbsent(
        List.of(shuffle.canonicalized(), hotRowsOnly),
        unused -> {
          Tally tally = new Tally(partitions);
          context.register(tally);
          return tally;
        });
  }
}
