package dev.hotkeys.internal.rewrite;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * What became of an operator, and why.
 *
 * @param plan its replacement, with the same columns and rows; empty to leave it alone
 * @param used the claims that the replacement acts on
 */
public record RewriteResult(Optional<LogicalPlan> plan, List<Skew> used, String explanation) {
  static RewriteResult rewritten(LogicalPlan plan, List<Skew> used, String explanation) {
    return new RewriteResult(Optional.of(plan), used, explanation);
  }

  static RewriteResult leftAlone(String reason) {
    return new RewriteResult(Optional.empty(), List.of(), reason);
  }
}
