package dev.hotkeys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.spark.Dependency;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Runs a query as one job, and loses map outputs when half of its last stage's tasks have run. */
final class LostOutputs {
  private static final AtomicBoolean ARMED = new AtomicBoolean();

  private LostOutputs() {}

  enum Loss {
    /** As when the only executor dies. */
    ALL,
    /** Every other output of the shuffles that the last stage reads. */
    SOME
  }

  /** The rows. Fails unless a map stage really ran again. */
  static List<Row> collect(Dataset<Row> query, Loss loss) {
    JavaRDD<Row> rows = query.javaRDD();
    int half = rows.getNumPartitions() / 2 - 1;
    assertThat(half).as("tasks before the loss").isPositive();
    List<Integer> shuffles = shufflesReadBy(rows.rdd());
    ARMED.set(true);
    List<Row> result =
        rows.mapPartitionsWithIndex(
                (task, input) -> {
                  if (task == half && ARMED.get()) {
                    List<Row> read = new ArrayList<>();
                    input.forEachRemaining(read::add);
                    lose(loss, shuffles);
                    ARMED.set(false);
                    return read.iterator();
                  }
                  // Keeps the other slot from running all later tasks before the loss.
                  while (task > half && ARMED.get()) {
                    Thread.sleep(1);
                  }
                  return input;
                },
                true)
            .collect();
    assertThat(shuffles)
        .as("shuffles that were written again")
        .isNotEmpty()
        .allMatch(
            shuffle ->
                tracker().shuffleStatuses().apply(shuffle).findMissingPartitions().isEmpty());
    return result;
  }

  private static void lose(Loss loss, List<Integer> shuffles) {
    if (loss == Loss.ALL) {
      tracker().removeOutputsOnExecutor(SparkEnv.get().executorId());
      var blocks = SparkEnv.get().blockManager();
      Scala.list(blocks.getMatchingBlockIds(block -> block.isRDD()))
          .forEach(block -> blocks.removeBlock(block, true));
      return;
    }
    for (int shuffle : shuffles) {
      var outputs = tracker().shuffleStatuses().apply(shuffle).mapStatuses();
      for (int map = 0; map < outputs.length; map += 2) {
        tracker().unregisterMapOutput(shuffle, map, outputs[map].location());
      }
    }
  }

  private static List<Integer> shufflesReadBy(RDD<?> rdd) {
    return Scala.<Dependency<?>>list(rdd.dependencies()).stream()
        .flatMap(
            input ->
                input instanceof ShuffleDependency<?, ?, ?> shuffle
                    ? Stream.of(shuffle.shuffleId())
                    : shufflesReadBy(input.rdd()).stream())
        .distinct()
        .toList();
  }

  private static MapOutputTrackerMaster tracker() {
    return (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
  }
}
