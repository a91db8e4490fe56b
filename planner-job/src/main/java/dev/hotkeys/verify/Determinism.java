package dev.hotkeys.verify;

import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.Deduplicate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * What in a query lets two correct runs return different rows.
 *
 * @param causes constructs that always can, such as the clock
 * @param suspects constructs that can only if the data has ties, such as {@code row_number}
 */
record Determinism(Set<String> causes, Set<String> suspects) {
  private static final Set<String> CLOCKS =
      Set.of("CurrentTimestamp", "Now", "LocalTimestamp", "CurrentTime");
  private static final Set<String> BY_ARRIVAL =
      Set.of("First", "Last", "AnyValue", "CollectList", "CollectSet");
  private static final Set<String> ORDER_FREE =
      Set.of("SortArray", "ArraySort", "Size", "ArraySize");
  private static final Set<String> BY_TIES =
      Set.of(
          "RowNumber",
          "Lag",
          "Lead",
          "NTile",
          "NthValue",
          "MaxBy",
          "MinBy",
          "Mode",
          "ListAgg",
          "ApproximatePercentile");

  static Determinism of(Dataset<?> query) {
    Determinism found = new Determinism(new TreeSet<>(), new TreeSet<>());
    Plans.walkWithSubqueries(query.queryExecution().analyzed()).forEach(found::inspect);
    return found;
  }

  private void inspect(LogicalPlan node) {
    Plans.expressions(node).forEach(expression -> inspect(expression, false));
    if (node.nodeName().equals("LocalLimit")) {
      boolean sorted = Plans.walk(node).anyMatch(under -> under.nodeName().equals("Sort"));
      (sorted ? suspects : causes).add(sorted ? "LIMIT" : "LIMIT with no ORDER BY");
    } else if (node.nodeName().equals("Sample")) {
      causes.add("a sample");
    } else if (node instanceof Deduplicate distinct
        && distinct.keys().size() < distinct.output().size()) {
      suspects.add("dropDuplicates");
    }
  }

  /** Under a sort or an ordered window, the order in which rows arrive matters only in a tie. */
  private void inspect(Expression expression, boolean ordered) {
    String kind = expression.nodeName();
    String name = expression.prettyName() + "()";
    List<Expression> children = Scala.list(expression.children());
    boolean random =
        !expression.deterministic()
            && !(expression instanceof SubqueryExpression)
            && children.stream().allMatch(Expression::deterministic);
    if (random || CLOCKS.contains(kind) || (BY_ARRIVAL.contains(kind) && !ordered)) {
      causes.add(name);
    } else if (BY_TIES.contains(kind)) {
      suspects.add(name);
    }
    boolean orders =
        ORDER_FREE.contains(kind)
            || (expression instanceof WindowExpression window
                && !window.windowSpec().orderSpec().isEmpty());
    children.forEach(child -> inspect(child, ordered || orders));
  }
}
