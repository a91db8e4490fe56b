package dev.hotkeys.internal.match;

import dev.hotkeys.internal.lookup.LookupResult;
import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Linkage;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.RowFunction;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/**
 * Marks an input as skewed: a filter condition that reads no column and is always true.
 *
 * <p>Spark's optimizer carries such a filter down into the marked input and never out of it, and
 * optimizes around it as usual. A join hint would not do: it displaces the user's own hint, stops
 * join reordering, and never reaches a window.
 */
public final class Marker implements RowFunction.Passing {
  private static final long serialVersionUID = 1L;

  private final String plan;
  private final long leaves;
  private final transient Supplier<LookupResult> lookup;
  private final transient Set<Note> logged = ConcurrentHashMap.newKeySet();
  private transient @Nullable LookupResult found;

  private Marker(String plan, long leaves, Supplier<LookupResult> lookup) {
    this.plan = plan;
    this.leaves = leaves;
    this.lookup = lookup;
  }

  /** The lookup runs at most once, and only if a query needs it. */
  public static Marker of(String plan, LogicalPlan input, Supplier<LookupResult> lookup) {
    return new Marker(plan, input.collectLeaves().size(), lookup);
  }

  public Expression condition() {
    Linkage.check(Call.class);
    return Call.of(this, List.of());
  }

  String plan() {
    return plan;
  }

  /** Whether {@code input} is large enough to be all of the marked input, not a part of it. */
  boolean fitsIn(LogicalPlan input) {
    return input.collectLeaves().size() >= leaves;
  }

  synchronized LookupResult found() {
    if (found == null) {
      found = lookup.get();
    }
    return found;
  }

  /** True once for each note, since Spark may optimize one query several times. */
  boolean isFirstTime(Note note) {
    return logged.add(note);
  }

  /** The markers in this one node. */
  static Stream<Marker> in(LogicalPlan node) {
    return node instanceof Filter || node instanceof Join
        ? Plans.expressions(node).stream()
            .flatMap(condition -> Expressions.conjuncts(condition).stream())
            .flatMap(conjunct -> from(conjunct).stream())
        : Stream.empty();
  }

  /** The node without its markers. */
  static LogicalPlan strip(LogicalPlan node) {
    if (in(node).findAny().isEmpty()) {
      return node;
    }
    Optional<Expression> rest =
        Expressions.allOf(
            Expressions.conjuncts(Plans.expressions(node).get(0)).stream()
                .filter(conjunct -> from(conjunct).isEmpty())
                .toList());
    if (node instanceof Filter filter) {
      return rest.<LogicalPlan>map(condition -> Plans.where(filter.child(), condition))
          .orElse(filter.child());
    }
    return node.mapExpressions(condition -> rest.orElse(Expressions.literal(true)));
  }

  private static Optional<Marker> from(Expression expression) {
    return expression instanceof Call call && call.function() instanceof Marker marker
        ? Optional.of(marker)
        : Optional.empty();
  }

  /** Ignores the version, which cannot change a result, so that cached queries still match. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Marker marker && plan.equals(marker.plan) && leaves == marker.leaves;
  }

  @Override
  public int hashCode() {
    return Objects.hash(plan, leaves);
  }

  @Override
  public String toString() {
    return "hot_keys";
  }
}
