package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.exec.TaskLayout.PartitionRange;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.adaptive.ShufflePartitionsUtil;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/** One side of a join after its shuffle has been written: today's sizes, not the plan's. */
record WrittenShuffle(
    ShuffleQueryStageExec stage,
    MapOutputStatistics statistics,
    LogicalPlan input,
    PartitionCounter counts) {
  /** Empty until the shuffle is written. */
  static Optional<WrittenShuffle> of(LogicalPlan input, PartitionCounter counts) {
    return (input instanceof Step unbundle ? unbundle.child() : input)
                instanceof LogicalQueryStage logical
            && logical.physicalPlan() instanceof ShuffleQueryStageExec stage
            && stage.isMaterialized()
        ? Scala.optional(stage.mapStats())
            .map(sizes -> new WrittenShuffle(stage, sizes, input, counts))
        : Optional.empty();
  }

  /** The compressed bytes of each partition. */
  long[] bytes() {
    return statistics.bytesByPartitionId();
  }

  /**
   * Whether each partition is known to fit in memory, with {@code extraBytes} more for each row.
   */
  boolean fits(long limit, long extraBytes) {
    return isCounted()
        && IntStream.range(0, bytes().length)
            .allMatch(
                i ->
                    counts.bytesInMemory(i) + (double) counts.rows(i) * extraBytes
                        <= (double) limit);
  }

  long widestRow() {
    return isCounted() ? counts.widestRow() : Integer.MAX_VALUE;
  }

  /**
   * The counter has seen nothing if Spark reused an equal shuffle that has a counter of its own.
   */
  private boolean isCounted() {
    return counts.allRows() > 0 || Arrays.stream(bytes()).allMatch(size -> size == 0);
  }

  /** Above this size a partition is skewed, by the user's own settings for adaptive execution. */
  long skewThreshold() {
    SQLConf conf = SQLConf.get();
    if (!(Boolean) conf.getConf(SQLConf.SKEW_JOIN_ENABLED())) {
      return Long.MAX_VALUE;
    }
    long median = Arrays.stream(bytes()).sorted().toArray()[bytes().length / 2];
    double factor = (Double) conf.getConf(SQLConf.SKEW_JOIN_SKEWED_PARTITION_FACTOR());
    return Math.max(
        (Long) conf.getConf(SQLConf.SKEW_JOIN_SKEWED_PARTITION_THRESHOLD()),
        (long) (median * factor));
  }

  /** The rows, with a task for each of {@code reads}. */
  SparkPlan rows(List<ShufflePartitionSpec> reads) {
    SparkPlan read = new AQEShuffleReadExec(stage, Scala.seq(reads));
    return input instanceof Step unbundle ? unbundle.over(read) : read;
  }

  /**
   * The range as one read or, if it is one skewed partition, as several of some map outputs each.
   */
  List<ShufflePartitionSpec> read(PartitionRange range, long skewThreshold) {
    long size = Arrays.stream(bytes(), range.from(), range.to()).sum();
    List<ShufflePartitionSpec> whole =
        List.of(new CoalescedPartitionSpec(range.from(), range.to(), Option.apply(size)));
    if (range.to() > range.from() + 1 || size <= skewThreshold) {
      return whole;
    }
    return Scala.optional(
            ShufflePartitionsUtil.createSkewPartitionSpecs(
                statistics.shuffleId(),
                range.from(),
                Plans.advisoryBytes(),
                ShufflePartitionsUtil.SMALL_PARTITION_FACTOR()))
        .map(pieces -> Scala.<ShufflePartitionSpec>list(pieces))
        .orElse(whole);
  }
}
