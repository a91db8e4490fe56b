package dev.hotkeys.balance;

import dev.hotkeys.catalyst.Call;
import dev.hotkeys.catalyst.EquiJoin;
import dev.hotkeys.catalyst.Plans;
import dev.hotkeys.catalyst.Scala;
import dev.hotkeys.catalyst.Side;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.jspecify.annotations.Nullable;

/**
 * A shuffled join whose tasks we lay out ourselves, once both shuffles are written. Its shuffles
 * have an explicit size, which keeps adaptive execution from merging the salted partitions again;
 * {@link BalancedJoinStrategy} then does the merging and splitting that is still wanted.
 */
public final class BalancedJoin {
  static final TreeNodeTag<BalancedJoin> TAG = new TreeNodeTag<>("hot_keys.balanced");

  final Side built;
  final JoinHint userHint;
  final long taskBytes;
  final boolean underUnion;

  /** All rows of the side that a hash join would hold in memory. */
  final Tally builtRows;

  /** The salted rows of the other side; null if the join has none. */
  final @Nullable Tally hotRows;

  private BalancedJoin(
      Builder builder, JoinHint userHint, Tally builtRows, @Nullable Tally hotRows) {
    this.built = builder.streamed().other();
    this.userHint = userHint;
    this.taskBytes = builder.taskBytes();
    this.underUnion = builder.underUnion();
    this.builtRows = builtRows;
    this.hotRows = hotRows;
  }

  /**
   * Makes balanced joins.
   *
   * @param streamed the side that is never held in memory
   * @param taskBytes partitions are not merged beyond this size
   * @param underUnion whether the rewrite puts a union between the join and what reads it
   */
  public record Builder(Tallies tallies, Side streamed, long taskBytes, boolean underUnion) {

    public Builder streaming(Side side) {
      return new Builder(tallies, side, taskBytes, underUnion);
    }

    /** {@code isHot} tells the salted rows of the streamed side. */
    public LogicalPlan apply(Join join, int partitions, Optional<Expression> isHot) {
      Side built = streamed.other();
      Tally builtRows = tally(join, built, partitions);
      LogicalPlan builtInput =
          Plans.where(built.of(join), count(builtRows, join, built, partitions));

      Tally hotRows = null;
      LogicalPlan streamedInput = streamed.of(join);
      if (isHot.isPresent()) {
        hotRows = tally(join, streamed, partitions);
        Expression count = count(hotRows, join, streamed, partitions);
        streamedInput = Plans.where(streamedInput, new Or(new Not(isHot.get()), count));
      }

      Join balanced =
          Plans.join(
              shuffle(built.pick(builtInput, streamedInput), join, Side.LEFT, partitions),
              shuffle(built.pick(streamedInput, builtInput), join, Side.RIGHT, partitions),
              join.joinType(),
              join.condition().get(),
              join.hint());
      balanced.setTagValue(TAG, new BalancedJoin(this, join.hint(), builtRows, hotRows));
      return balanced;
    }

    private Tally tally(Join join, Side side, int partitions) {
      return tallies.of(
          shuffle(side.of(join), join, side, partitions), side == streamed, partitions);
    }

    private static LogicalPlan shuffle(LogicalPlan input, Join join, Side side, int partitions) {
      return Plans.repartition(input, EquiJoin.shuffleKeys(join, side), partitions);
    }

    private static Expression count(Tally tally, Join join, Side side, int partitions) {
      var partitioning =
          new HashPartitioning(Scala.seq(EquiJoin.shuffleKeys(join, side)), partitions);
      return Call.of(tally, List.of(partitioning.partitionIdExpression()));
    }
  }
}
