package dev.hotkeys.internal.rewrite;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * What became of an operator, and why.
 *
 * @param replacement has the same columns and rows; empty to leave the operator alone
 * @param used the claims that the replacement acts on
 */
public record RewriteResult(
    Optional<LogicalPlan> replacement, List<Skew> used, Explanation explanation) {
  public static RewriteResult rewritten(
      LogicalPlan replacement, List<Skew> used, Explanation explanation) {
    return new RewriteResult(Optional.of(replacement), used, explanation);
  }

  public static RewriteResult leftAlone(String reason) {
    return new RewriteResult(Optional.empty(), List.of(), Explanation.of(reason));
  }

  public RewriteResult plus(String words) {
    return new RewriteResult(replacement, used, explanation.plus(words));
  }
}
