package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Leaves;
import dev.hotkeys.internal.spark.Plans;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/**
 * What can be shown about an operator's input. Anything not recognized gets the cautious answer.
 */
final class Inputs {
  private Inputs() {}

  /** Whether a task that runs again yields the same rows in the same order. */
  static boolean keepsOrder(LogicalPlan input) {
    return Plans.allMatch(
            input,
            node ->
                node.children().isEmpty()
                    ? Leaves.keepsOrder(node)
                    : node instanceof Project
                        || ((isRowByRow(node) || node instanceof Generate)
                            && Plans.expressions(node).stream()
                                .allMatch(Expression::deterministic)))
        && Plans.walk(input).noneMatch(Inputs::filtersOnChance);
  }

  /** Whether the input may be read twice: both reads see the same rows, and each is only a scan. */
  static boolean isRepeatable(LogicalPlan input) {
    return isPlainScan(input, Leaves::isSnapshot);
  }

  /** Whether reading the input once more costs only its scan, and has no effect on anything. */
  static boolean isPlainScan(LogicalPlan input, Predicate<LogicalPlan> leaves) {
    return Plans.allMatch(
        input,
        node ->
            node.children().isEmpty()
                ? leaves.test(node)
                : isRowByRow(node) && Plans.expressions(node).stream().allMatch(Inputs::isPlain));
  }

  /** Whether an expression may be evaluated again: it is Spark's own and gives the same value. */
  static boolean isPlain(Expression expression) {
    // Spark's run-time filters only drop rows that a join above would drop anyway.
    return Expressions.conjuncts(expression).stream()
        .filter(
            part -> !(part instanceof DynamicPruning || part instanceof BloomFilterMightContain))
        .allMatch(
            part ->
                part.deterministic()
                    && !Expressions.contains(
                        part,
                        inner ->
                            inner instanceof UserDefinedExpression
                                || inner instanceof PlanExpression));
  }

  private static boolean isRowByRow(LogicalPlan node) {
    return node instanceof Project || node instanceof Filter || node instanceof Union;
  }

  /** A random column moves no row, unless a filter or a generator above it may read it. */
  private static boolean filtersOnChance(LogicalPlan node) {
    return (node instanceof Filter || node instanceof Generate)
        && !node.references().subsetOf(StableColumns.of(Plans.children(node).get(0)));
  }
}
