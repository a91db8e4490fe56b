package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Side;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/** How a balanced join's sides are shuffled: into how many partitions, and which in bundles. */
public record Shuffles(int partitions, Set<Side> bundled) {
  private static final String COMPARES_ATTEMPTS =
      "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch";

  /**
   * Takes the user's number of partitions, or {@code cells} if that is more.
   *
   * @param keepsOrder whether a side's task yields its rows in the same order when it runs again
   */
  public static Shuffles choose(int cells, Side streamed, Predicate<Side> keepsOrder) {
    SQLConf conf = SQLConf.get();
    // From Spark 4.1, a retried task whose records differ can restart or fail the stages after it,
    // and rows in another order make other bundles.
    boolean anyOrder =
        !conf.isModifiable(COMPARES_ATTEMPTS)
            || conf.getConfString(COMPARES_ATTEMPTS).strip().equalsIgnoreCase("false");
    Set<Side> bundled =
        Stream.of(Side.values())
            .filter(side -> anyOrder || keepsOrder.test(side))
            .collect(Collectors.toSet());

    // Up to this threshold, which is also its default number of partitions, Spark has each task
    // write a file for each partition so as not to sort records. Bundles are too few for sorting to
    // matter, so one partition more saves all those files.
    int threshold = SparkEnv.get().conf().getInt("spark.shuffle.sort.bypassMergeThreshold", 200);
    int wanted = Math.max(cells, conf.numShufflePartitions());
    return new Shuffles(
        wanted == threshold && bundled.contains(streamed) ? wanted + 1 : wanted, bundled);
  }

  /** Shuffles one side of {@code join}, and adds its {@code counted} rows to the tally. */
  LogicalPlan of(Join join, Side side, Expression counted, PartitionCounter tally) {
    List<Expression> keys = EquiJoin.shuffleKeys(join, side);
    if (bundled.contains(side)) {
      return BundledShuffle.of(side.of(join), keys, partitions, counted, tally);
    }
    Expression count = Call.of(tally, List.of(Plans.partitionOf(keys, partitions)));
    return Plans.repartition(
        Plans.where(side.of(join), new Or(new Not(counted), count)), keys, partitions);
  }
}
