package dev.hotkeys.match;

import dev.hotkeys.Decision;
import dev.hotkeys.catalyst.Expressions;
import dev.hotkeys.catalyst.Plans;
import dev.hotkeys.catalyst.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * Puts a decision into the query's plan, as a filter on a constant: EXPLAIN prints it, and it costs
 * nothing to run. Only a rewrite shows the word {@code hotkey}, so scripts can look for it.
 */
public final class Notes {
  private static final TreeNodeTag<Decision> DECISION = new TreeNodeTag<>("hot_keys.decision");

  private Notes() {}

  static LogicalPlan add(LogicalPlan plan, Decision decision) {
    String text =
        decision.rewritten()
            ? "hotkey plan " + decision
            : ("hot_keys plan " + decision).replaceAll("(?i)(hot)(key)", "$1_$2");
    LogicalPlan note = Plans.where(plan, new IsNotNull(Expressions.literal(text)));
    note.setTagValue(DECISION, decision);
    return note;
  }

  /** The decisions in an optimized plan, from its result down to its inputs. */
  public static List<Decision> in(LogicalPlan plan) {
    return Plans.walkWithSubqueries(plan)
        .flatMap(node -> Scala.optional(node.getTagValue(DECISION)).stream())
        .toList();
  }
}
