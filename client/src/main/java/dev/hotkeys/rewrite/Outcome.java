package dev.hotkeys.rewrite;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * What became of an operator, and why.
 *
 * @param plan its replacement, with the same columns and rows; empty to leave it alone
 * @param used the claims that the replacement acts on
 */
public record Outcome(Optional<LogicalPlan> plan, List<Skew> used, String explanation) {
  static Outcome rewritten(LogicalPlan plan, List<Skew> used, String explanation) {
    return new Outcome(Optional.of(plan), used, explanation);
  }

  static Outcome leftAlone(String reason) {
    return new Outcome(Optional.empty(), List.of(), reason);
  }
}
