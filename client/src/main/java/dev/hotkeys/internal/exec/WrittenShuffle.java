package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.Step;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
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
    ShuffleQueryStageExec stage, MapOutputStatistics statistics, LogicalPlan input) {
  /** What a hash table spends on a row beyond the row itself: its key, pointers and slack. */
  private static final int HASH_ENTRY_BYTES = 64;

  static Optional<WrittenShuffle> of(LogicalPlan input) {
    return (input instanceof Step unbundle ? unbundle.child() : input)
                instanceof LogicalQueryStage logical
            && logical.physicalPlan() instanceof ShuffleQueryStageExec stage
            && stage.isMaterialized()
        ? Scala.optional(stage.mapStats()).map(sizes -> new WrittenShuffle(stage, sizes, input))
        : Optional.empty();
  }

  /** The compressed bytes of each partition. */
  long[] bytes() {
    return statistics.bytesByPartitionId();
  }

  /** What each partition would take as a hash table; empty if rows went uncounted. */
  Optional<long[]> hashTableBytes(long[] rows) {
    Statistics actual = stage.getRuntimeStatistics();
    long records = Scala.optional(actual.rowCount()).map(count -> count.longValue()).orElse(-1L);
    long total = Arrays.stream(rows).sum();
    if (records < 0 || rows.length != bytes().length || total < records) {
      return Optional.empty();
    }
    double inMemory = actual.sizeInBytes().doubleValue();
    double width = inMemory / Math.max(1, total);
    double expansion = inMemory / Math.max(1, Arrays.stream(bytes()).sum());
    return Optional.of(
        IntStream.range(0, rows.length)
            .mapToLong(
                i ->
                    (long) Math.max(rows[i] * width, bytes()[i] * expansion)
                        + rows[i] * HASH_ENTRY_BYTES)
            .toArray());
  }

  /** Above this size a partition is skewed, by the user's own settings for adaptive execution. */
  long skewThreshold(SQLConf conf) {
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

  /** Partitions {@code from} up to but not including {@code to}, as one task. */
  ShufflePartitionSpec read(int from, int to) {
    return new CoalescedPartitionSpec(
        from, to, Option.apply(Arrays.stream(bytes(), from, to).sum()));
  }

  /** One partition as several tasks, each reading some of the map outputs, if it has several. */
  List<ShufflePartitionSpec> readInPieces(int partition, long pieceBytes) {
    return Scala.optional(
            ShufflePartitionsUtil.createSkewPartitionSpecs(
                statistics.shuffleId(),
                partition,
                pieceBytes,
                ShufflePartitionsUtil.SMALL_PARTITION_FACTOR()))
        .map(pieces -> Scala.<ShufflePartitionSpec>list(pieces))
        .orElse(List.of(read(partition, partition + 1)));
  }
}
