package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.exec.TaskLayout.Partition;
import dev.hotkeys.internal.exec.TaskLayout.Task;
import dev.hotkeys.internal.lookup.SessionSettings;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.NotFused;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.Side;
import dev.hotkeys.internal.spark.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Plans a {@link BalancedJoin}. At first it is a sort-merge join, which needs no memory to speak
 * of. Adaptive execution asks again when both shuffles are written, and then it gets:
 *
 * <ul>
 *   <li>a hash join, if the largest partition fits;
 *   <li>small partitions merged, but never two that hold salted rows;
 *   <li>a partition split as Spark would split it, if it is skewed by a key that the plan missed.
 * </ul>
 */
public final class BalancedJoinStrategy extends SparkStrategy {
  /**
   * Generated code holds all matches of one row on the heap unless their reader is fused with the
   * join, which a union prevents. Past this many rows in a partition, such a join runs row by row.
   */
  private static final long MAX_BUFFERED_ROWS = 1_000_000;

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof Join join && join.getTagValue(BalancedJoin.TAG).isDefined()) {
      return Scala.seq(
          List.of(new Planning(join, join.getTagValue(BalancedJoin.TAG).get()).plan()));
    }
    return plan instanceof Step step
        ? Scala.seq(List.of(step.over(planLater(step.child()))))
        : Scala.nil();
  }

  private static final class Planning {
    private final SparkSession spark = SparkSession.active();
    private final SQLConf conf = spark.sessionState().conf();
    private final Join join;
    private final BalancedJoin balance;

    Planning(Join join, BalancedJoin balance) {
      this.join = join;
      this.balance = balance;
    }

    SparkPlan plan() {
      Optional<WrittenShuffle> left = WrittenShuffle.of(join.left());
      Optional<WrittenShuffle> right = WrittenShuffle.of(join.right());
      if (left.isEmpty() || right.isEmpty()) {
        return operator(false, Long.MAX_VALUE);
      }
      long limit = SessionSettings.of(spark).hashBuildBytes();
      Optional<long[]> memory =
          balance
              .built
              .pick(left, right)
              .flatMap(built -> built.hashTableBytes(balance.builtRows.value()))
              .filter(sizes -> Arrays.stream(sizes).allMatch(size -> size <= limit));
      long mostMatches = Arrays.stream(balance.builtRows.value()).max().orElse(0);
      if (memory.isEmpty()) {
        // A sort-merge join may buffer either side.
        mostMatches = Arrays.stream(balance.hotRows.value()).reduce(mostMatches, Math::max);
      }
      SparkPlan operator = operator(memory.isPresent(), mostMatches);
      return operator instanceof ShuffledJoin
          ? withReads(
              operator, left.get(), right.get(), tasks(left.get(), right.get(), memory, limit))
          : operator;
    }

    /** Spark's own operator for the user's hint or, with none, for ours. */
    private SparkPlan operator(boolean hash, long mostMatches) {
      JoinHint hint = balance.userHint;
      if (Side.LEFT.strategy(hint).isEmpty() && Side.RIGHT.strategy(hint).isEmpty()) {
        hint = balance.built.hint(hash ? SHUFFLE_HASH$.MODULE$ : SHUFFLE_MERGE$.MODULE$);
      }
      Expression condition = join.condition().get();
      if (balance.underUnion && mostMatches > MAX_BUFFERED_ROWS) {
        condition = new And(condition, new NotFused());
      }
      Join hinted = Plans.join(join.left(), join.right(), join.joinType(), condition, hint);
      return spark.sessionState().planner().JoinSelection().apply(hinted).head();
    }

    private List<Task> tasks(
        WrittenShuffle left, WrittenShuffle right, Optional<long[]> memory, long limit) {
      int count = left.bytes().length;
      long[] tables = memory.orElse(new long[count]);
      long[] hotRows = balance.hotRows.value();
      List<Partition> partitions =
          IntStream.range(0, count)
              .mapToObj(
                  i -> new Partition(left.bytes()[i] + right.bytes()[i], tables[i], hotRows[i] > 0))
              .toList();
      if (!conf.coalesceShufflePartitionsEnabled()) {
        return TaskLayout.of(partitions, -1, limit);
      }
      return TaskLayout.filling(
          spark.sparkContext().defaultParallelism(),
          partitions,
          (Long) conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE()),
          Math.min(advisoryBytes(), balance.taskBytes),
          limit);
    }

    private SparkPlan withReads(
        SparkPlan operator, WrittenShuffle left, WrittenShuffle right, List<Task> tasks) {
      EquiJoin equi = EquiJoin.of(join);
      long leftSkew = equi.mayCopy(Side.RIGHT) ? left.skewThreshold(conf) : Long.MAX_VALUE;
      long rightSkew = equi.mayCopy(Side.LEFT) ? right.skewThreshold(conf) : Long.MAX_VALUE;
      List<ShufflePartitionSpec> leftReads = new ArrayList<>();
      List<ShufflePartitionSpec> rightReads = new ArrayList<>();
      for (Task task : tasks) {
        List<ShufflePartitionSpec> rightPieces = pieces(right, task, rightSkew);
        for (ShufflePartitionSpec piece : pieces(left, task, leftSkew)) {
          leftReads.addAll(Collections.nCopies(rightPieces.size(), piece));
          rightReads.addAll(rightPieces);
        }
      }
      SparkPlan reading =
          operator.withNewChildren(
              Scala.seq(List.<SparkPlan>of(left.rows(leftReads), right.rows(rightReads))));
      return Plans.asSkewJoin(reading);
    }

    private List<ShufflePartitionSpec> pieces(WrittenShuffle side, Task task, long threshold) {
      return task.to() == task.from() + 1 && side.bytes()[task.from()] > threshold
          ? side.readInPieces(task.from(), advisoryBytes())
          : List.of(side.read(task.from(), task.to()));
    }

    private long advisoryBytes() {
      return (Long) conf.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES());
    }
  }
}
