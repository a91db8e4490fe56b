package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KnownFunctions;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Side;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Does the work of witnesses with a subquery, which lists the hot keys that the split side has
 * today. It scans that side's key again or, where that is not safe, reads its shuffle again.
 */
final class Presence {
  private Presence() {}

  static boolean isPossible(SparkSession spark, EquiJoin join, Side split) {
    return join.otherConditions().stream().allMatch(KnownFunctions::isRepeatable)
        && (Inputs.isRepeatable(join.input(split)) || Inputs.isShared(spark, join.input(split)));
  }

  /**
   * Whether a row of the other side matches some row of {@code split}, under whichever salt.
   *
   * @param shuffled the split side as the salted join reads it
   */
  static Expression hasMatch(
      Level level, EquiJoin join, Side split, LogicalPlan shuffled, List<TypedKey> keys) {
    HotKeyIndex index = HotKeyIndex.of(keys);
    LogicalPlan rows = Inputs.isRepeatable(join.input(split)) ? join.input(split) : shuffled;
    Alias own = Expressions.alias(level.indexOf(index, join.keys(split)), "hotkey_index");
    LogicalPlan hot =
        Plans.where(Plans.select(rows, List.of(own)), HotKeyIndex.isHot(own.toAttribute()));
    Expression present = new CollectSet(own.toAttribute()).toAggregateExpression();
    Expression hasKey =
        new ArrayContains(
            Expressions.subquery(
                Plans.aggregate(
                    hot, List.of(), List.of(Expressions.alias(present, "hotkey_present")))),
            level.indexOf(index, join.keys(split.other())));
    // The other conditions read only the copied side.
    return Expressions.coalesce(join.otherConditions().stream().reduce(hasKey, And::new), false);
  }
}
