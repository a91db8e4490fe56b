package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Side;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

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
  final PartitionCounter builtRows;

  /** The salted rows of the other side. */
  final PartitionCounter hotRows;

  private BalancedJoin(
      Builder builder, JoinHint userHint, PartitionCounter builtRows, PartitionCounter hotRows) {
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
  public record Builder(
      PartitionCounters tallies, Side streamed, long taskBytes, boolean underUnion) {

    public Builder streaming(Side side) {
      return new Builder(tallies, side, taskBytes, underUnion);
    }

    /** {@code isHot} tells the salted rows of the streamed side. */
    public LogicalPlan apply(Join join, Shuffles shuffles, Expression isHot) {
      Side built = streamed.other();
      PartitionCounter builtRows = tally(join, built, shuffles);
      PartitionCounter hotRows = tally(join, streamed, shuffles);
      LogicalPlan held = shuffles.of(join, built, Expressions.literal(true), builtRows);
      LogicalPlan passed = shuffles.of(join, streamed, isHot, hotRows);
      Join balanced =
          Plans.join(
              built.pick(held, passed),
              built.pick(passed, held),
              join.joinType(),
              join.condition().get(),
              join.hint());
      balanced.setTagValue(TAG, new BalancedJoin(this, join.hint(), builtRows, hotRows));
      return balanced;
    }

    private PartitionCounter tally(Join join, Side side, Shuffles shuffles) {
      LogicalPlan shuffle =
          Plans.repartition(side.of(join), EquiJoin.shuffleKeys(join, side), shuffles.partitions());
      return tallies.of(shuffle, side == streamed, shuffles.partitions());
    }
  }
}
