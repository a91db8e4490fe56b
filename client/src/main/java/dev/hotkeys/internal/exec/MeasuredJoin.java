package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.exec.TaskLayout.Partition;
import dev.hotkeys.internal.exec.TaskLayout.PartitionRange;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Side;
import dev.hotkeys.internal.spark.SparkVersions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Plans a {@link BalancedJoin} from the sizes of its written shuffles. It gets:
 *
 * <ul>
 *   <li>a hash join, if the largest partition fits a task's memory;
 *   <li>generated code, unless the matches that this would buffer may not fit;
 *   <li>small partitions merged, but never two that hold salted rows;
 *   <li>a partition split as Spark would split it, if it is skewed by a key that the plan missed.
 * </ul>
 */
record MeasuredJoin(
    SparkSession spark,
    EquiJoin join,
    BalancedJoin balance,
    WrittenShuffle left,
    WrittenShuffle right) {
  /** Empty until both shuffles are written. */
  static Optional<MeasuredJoin> of(SparkSession spark, Join join, BalancedJoin balance) {
    return WrittenShuffle.of(join.left(), balance.counts(Side.LEFT))
        .flatMap(
            left ->
                WrittenShuffle.of(join.right(), balance.counts(Side.RIGHT))
                    .map(
                        right -> new MeasuredJoin(spark, EquiJoin.of(join), balance, left, right)));
  }

  SparkPlan plan() {
    Optional<Side> hinted =
        balance.hintedBuild().filter(side -> side == Side.RIGHT || !join.onlyTestsRight());
    long limit =
        Math.min(
            balance.memory().hashTableBytes(),
            hinted.isPresent() ? Long.MAX_VALUE : balance.hashBuildBytes());
    Optional<Side> built =
        Optional.of(hinted.orElse(balance.layout().streamed().other()))
            .filter(side -> balance.hinted(SHUFFLE_MERGE$.MODULE$).isEmpty())
            .filter(side -> limit > 0 && !SparkVersions.hasWrongHashJoin(join, side))
            .filter(side -> shuffle(side).fits(limit, 0));
    JoinHint hint =
        built
            .map(side -> side.hint(SHUFFLE_HASH$.MODULE$))
            .orElse(Side.LEFT.hint(SHUFFLE_MERGE$.MODULE$));
    SparkPlan operator =
        BalancedJoinStrategy.operator(spark, join.node(), hint, !matchesFit(built));
    return operator instanceof ShuffledJoin ? withReads(operator, tasks(built, limit)) : operator;
  }

  /**
   * Generated code holds all matches of a row on the heap, unless their reader is fused with the
   * join. A sort-merge join that no union of ours reads holds no more of them than plain Spark's.
   */
  private boolean matchesFit(Optional<Side> built) {
    boolean asInPlainSpark =
        built.isEmpty() && !balance.layout().underUnion() && balance.hintedBuild().isEmpty();
    Side matched = built.orElse(join.padsUnmatched(Side.RIGHT) ? Side.LEFT : Side.RIGHT);
    return join.onlyTestsRight()
        || asInPlainSpark
        || shuffle(matched)
            .fits(balance.memory().bufferBytes(), shuffle(matched.other()).widestRow());
  }

  private List<PartitionRange> tasks(Optional<Side> built, long maxMemory) {
    SQLConf conf = spark.sessionState().conf();
    PartitionCounter streamed = shuffle(balance.layout().streamed()).counts();
    List<Partition> partitions =
        IntStream.range(0, left.bytes().length)
            .mapToObj(
                i ->
                    new Partition(
                        left.bytes()[i] + right.bytes()[i],
                        built.map(side -> shuffle(side).counts().bytesInMemory(i)).orElse(0L),
                        streamed.hasSaltedRows(i)))
            .toList();
    if (!conf.coalesceShufflePartitionsEnabled()) {
      return TaskLayout.of(partitions, -1, maxMemory);
    }
    return TaskLayout.filling(
        spark.sparkContext().defaultParallelism(),
        partitions,
        (Long) conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE()),
        Math.min(Plans.advisoryBytes(), balance.layout().taskBytes()),
        maxMemory);
  }

  private SparkPlan withReads(SparkPlan operator, List<PartitionRange> tasks) {
    long leftSkew = join.mayCopy(Side.RIGHT) ? left.skewThreshold() : Long.MAX_VALUE;
    long rightSkew = join.mayCopy(Side.LEFT) ? right.skewThreshold() : Long.MAX_VALUE;
    List<ShufflePartitionSpec> leftReads = new ArrayList<>();
    List<ShufflePartitionSpec> rightReads = new ArrayList<>();
    for (PartitionRange task : tasks) {
      List<ShufflePartitionSpec> rightPieces = right.read(task, rightSkew);
      for (ShufflePartitionSpec piece : left.read(task, leftSkew)) {
        leftReads.addAll(Collections.nCopies(rightPieces.size(), piece));
        rightReads.addAll(rightPieces);
      }
    }
    return asSkewJoin(operator, left.rows(leftReads), right.rows(rightReads));
  }

  /** Tells a shuffled join that its sides are paired up already, and must not be shuffled again. */
  private static SparkPlan asSkewJoin(SparkPlan join, SparkPlan left, SparkPlan right) {
    if (join instanceof SortMergeJoinExec merge) {
      return new SortMergeJoinExec(
          merge.leftKeys(),
          merge.rightKeys(),
          merge.joinType(),
          merge.condition(),
          left,
          right,
          true);
    }
    ShuffledHashJoinExec hash = (ShuffledHashJoinExec) join;
    return new ShuffledHashJoinExec(
        hash.leftKeys(),
        hash.rightKeys(),
        hash.joinType(),
        hash.buildSide(),
        hash.condition(),
        left,
        right,
        true);
  }

  private WrittenShuffle shuffle(Side side) {
    return side.pick(left, right);
  }
}
