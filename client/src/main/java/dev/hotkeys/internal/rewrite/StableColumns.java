package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.exec.BundledShuffle;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.Leaves;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/**
 * The columns that a row still has when its task runs again, and so the only ones that a salt may
 * depend on. A sum of doubles changes with the order of its terms, {@code first} and {@code
 * row_number} pick other rows, and a database may have been updated: a salt from those would send
 * the row to a second task while the first already has it, or to none.
 */
final class StableColumns {
  private static final AttributeSet NONE = AttributeSet.apply(Scala.nil());

  private StableColumns() {}

  /** A hash of the stable columns and of {@code more}. */
  static Expression hash(LogicalPlan input, Expression more) {
    AttributeSet stable = of(input);
    List<Expression> parts = new ArrayList<>(List.of(more));
    Plans.output(input).stream()
        .filter(column -> stable.contains(column) && KeyTypes.isSupported(column.dataType()))
        // Which of its equal spellings stands for a group may change.
        .filter(column -> !KeyTypes.isCollated(column.dataType()))
        .forEach(parts::add);
    // Not the shuffle's seed, so that the salt is independent of any earlier partitioning.
    return new Murmur3Hash(Scala.seq(parts), 0x5A17);
  }

  static AttributeSet of(LogicalPlan node) {
    List<LogicalPlan> children = Plans.children(node);
    if (children.isEmpty()) {
      return Leaves.cachedQuery(node)
          .map(query -> byPosition(node, List.of(query)))
          .orElse(Leaves.isLiveDatabase(node) ? NONE : node.outputSet());
    }
    Optional<LogicalPlan> bundled = BundledShuffle.inputOf(node);
    if (bundled.isPresent()) {
      return of(bundled.get());
    }
    if (node instanceof Union) {
      return byPosition(node, children);
    }
    AttributeSet below =
        children.stream().map(StableColumns::of).reduce(AttributeSet::$plus$plus).orElseThrow();
    if (node instanceof Project project) {
      return computed(node, Scala.list(project.projectList()), below);
    }
    if (node instanceof Aggregate aggregate) {
      return computed(node, Scala.list(aggregate.aggregateExpressions()), below);
    }
    if (node instanceof Window window) {
      // A filter on a rank may keep another row of the partition, alike only in these columns.
      List<Expression> groups = Scala.list(window.partitionSpec());
      return columns(node, i -> groups.contains(Plans.output(node).get(i))).intersect(below);
    }
    return passesColumnsOn(node) ? below.intersect(node.outputSet()) : NONE;
  }

  private static boolean passesColumnsOn(LogicalPlan node) {
    return node instanceof Filter
        || node instanceof Join
        || node instanceof Generate
        || node instanceof Sort
        || node instanceof RepartitionOperation
        || node instanceof SubqueryAlias
        || node instanceof View
        || node instanceof ResolvedHint;
  }

  private static AttributeSet computed(
      LogicalPlan node, List<NamedExpression> definitions, AttributeSet below) {
    return columns(
        node,
        i -> {
          Expression definition = (Expression) definitions.get(i);
          return definition.deterministic()
              && definition.references().subsetOf(below)
              && !Expressions.contains(definition, AggregateExpression.class::isInstance);
        });
  }

  private static AttributeSet byPosition(LogicalPlan node, List<LogicalPlan> sources) {
    AttributeSet stable = node.outputSet();
    for (LogicalPlan source : sources) {
      AttributeSet below = of(source);
      List<Attribute> output = Plans.output(source);
      stable =
          stable.intersect(columns(node, i -> i < output.size() && below.contains(output.get(i))));
    }
    return stable;
  }

  private static AttributeSet columns(LogicalPlan node, IntPredicate wanted) {
    List<Attribute> output = Plans.output(node);
    List<Expression> kept =
        IntStream.range(0, output.size()).filter(wanted).<Expression>mapToObj(output::get).toList();
    return AttributeSet.apply(Scala.seq(kept));
  }
}
