package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Guard;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.Side;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/**
 * Plans our {@link Step}s, and a {@link BalancedJoin}. At first that is a sort-merge join, which
 * can spill. Adaptive execution asks again when both shuffles are written, and {@link MeasuredJoin}
 * answers.
 */
final class BalancedJoinStrategy extends SparkStrategy {
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof Join join && join.getTagValue(BalancedJoin.TAG).isDefined()) {
      SparkSession spark = SparkSession.active();
      BalancedJoin balance = join.getTagValue(BalancedJoin.TAG).get();
      return Guard.run(
          () ->
              Scala.seq(
                  List.of(
                      MeasuredJoin.of(spark, join, balance)
                          .map(MeasuredJoin::plan)
                          .orElseGet(() -> unmeasured(spark, join, balance)))),
          cause -> {
            Guard.warnOnce(
                spark,
                "Leaving the tasks of a salted join to Spark, as at the portable level, because planning them failed: "
                    + cause);
            return Guard.run(
                () -> Scala.seq(List.of(unmeasured(spark, join, balance))), again -> Scala.nil());
          });
    }
    return plan instanceof Step step
        ? Scala.seq(List.of(step.over(planLater(step.child()))))
        : Scala.nil();
  }

  private static SparkPlan unmeasured(SparkSession spark, Join join, BalancedJoin balance) {
    return operator(
        spark, join, Side.LEFT.hint(SHUFFLE_MERGE$.MODULE$), balance.layout().underUnion());
  }

  /** Spark's own operator for a hint. */
  static SparkPlan operator(SparkSession spark, Join join, JoinHint hint, boolean rowByRow) {
    Expression condition =
        rowByRow ? new And(join.condition().get(), Expressions.rowByRow()) : join.condition().get();
    Join hinted = Plans.join(join.left(), join.right(), join.joinType(), condition, hint);
    return spark.sessionState().planner().JoinSelection().apply(hinted).head();
  }
}
