package dev.hotkeys.internal.match;

import dev.hotkeys.Decision;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Leaves;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * Puts a decision into the query's plan, as a filter on a constant: EXPLAIN prints it, and it costs
 * nothing to run. Only a rewrite shows the word {@code hotkey}, so scripts can look for it.
 */
public final class Notes {
  private static final TreeNodeTag<Decision> DECISION = new TreeNodeTag<>("hot_keys.decision");

  private static final TreeNodeTag<Marker> MARKER = new TreeNodeTag<>("hot_keys.marker");

  private Notes() {}

  static LogicalPlan add(LogicalPlan plan, Decision decision, Optional<Marker> marker) {
    String text =
        decision.rewritten()
            ? "hotkey plan " + decision
            : ("hot_keys plan " + decision).replaceAll("(?i)(hot)(key)", "$1_$2");
    LogicalPlan note = Plans.where(plan, new IsNotNull(Expressions.literal(text)));
    note.setTagValue(DECISION, decision);
    marker.ifPresent(origin -> note.setTagValue(MARKER, origin));
    return note;
  }

  /** The markers that went into {@code node}, if it is a cached dataset. */
  static Stream<Marker> markersInCache(LogicalPlan node) {
    return Leaves.cachedQuery(node).stream()
        .flatMap(Plans::walk)
        .flatMap(inner -> Scala.optional(inner.getTagValue(MARKER)).stream());
  }

  /** The decisions in an optimized plan, from its result down to its inputs. */
  public static List<Decision> in(LogicalPlan plan) {
    return Plans.walkWithSubqueries(plan)
        .flatMap(node -> Scala.optional(node.getTagValue(DECISION)).stream())
        .toList();
  }
}
