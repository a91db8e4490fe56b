package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.KnownFunctions;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Covariance;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.PearsonCorrelation;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.NumericType;

/**
 * Splits a window that puts a group's total on each of its rows. Hot rows are never shuffled:
 *
 * <pre>
 *   SELECT *, sum(x) OVER (PARTITION BY k) FROM t WHERE NOT hot(k)
 *   UNION ALL
 *   SELECT t.*, total FROM t JOIN broadcast(SELECT k, sum(x) total FROM t WHERE hot(k) GROUP BY k)
 * </pre>
 *
 * The broadcast has at most one row for each key of the plan, whatever today's data holds. Totals
 * of varying size, such as the least of some strings, are measured first.
 */
public final class WindowRewrite implements OperatorRewrite {
  /** Aggregates with a small result that does not depend on the order of rows. */
  private static final Set<Class<?>> MERGEABLE =
      Set.of(
          Sum.class,
          Count.class,
          Min.class,
          Max.class,
          Average.class,
          CentralMomentAgg.class,
          Covariance.class,
          PearsonCorrelation.class,
          BitAggregate.class,
          HyperLogLogPlusPlus.class);

  private final BroadcastLimit limit;
  private final Window window;
  private final List<Window> others;
  private final Skew skew;
  private final List<Expression> keys;
  private final List<TypedKey> hot;

  /** {@code others} are the query's other windows. */
  public WindowRewrite(BroadcastLimit limit, Window window, List<Skew> skews, List<Window> others) {
    this.limit = limit;
    this.window = window;
    this.others = others;
    List<Expression> groups = Scala.list(window.partitionSpec());
    this.skew =
        skews.stream()
            .max(
                Comparator.<Skew>comparingInt(claim -> claim.positions().size())
                    .thenComparingInt(claim -> claim.version().hotKeys().size()))
            .orElseThrow();
    this.keys = skew.positions().stream().map(groups::get).toList();
    this.hot = TypedKey.of(skew.version(), keys);
  }

  @Override
  public RewriteResult apply(Level level) {
    return RewriteResult.rewritten(
        split(level.indexOf(HotKeyIndex.of(hot), keys)),
        List.of(skew),
        Explanation.ofKeys(hot.stream().map(TypedKey::label).toList())
            .plus(": aggregated apart and joined back, so that no task holds a whole key"));
  }

  @Override
  public Optional<String> obstacle() {
    if (keys.size() < window.partitionSpec().size()) {
      return Optional.of("it is partitioned by more than the plan's key");
    }
    if (hot.isEmpty()) {
      return Optional.of(TypedKey.whyNone(skew.version()));
    }
    if (window.child() instanceof WindowGroupLimit) {
      return Optional.of("Spark already limits a top-N window before the shuffle");
    }
    boolean totalsOnly =
        Plans.expressions(window).stream()
            .flatMap(Expressions::walk)
            .filter(WindowExpression.class::isInstance)
            .allMatch(function -> isGroupTotal((WindowExpression) function));
    if (!totalsOnly) {
      return Optional.of(
          "it computes more than order-independent aggregates over the whole partition");
    }
    if (others.stream().anyMatch(other -> other.partitionSpec().equals(window.partitionSpec()))) {
      return Optional.of("another window needs each key in one task anyway");
    }
    if (!SQLConf.get().adaptiveExecutionEnabled()) {
      return Optional.of("without adaptive execution, the broadcast of its totals could time out");
    }
    if (!Inputs.isRepeatable(window.child())
        || !Plans.expressions(window).stream().allMatch(KnownFunctions::isRepeatable)) {
      return Optional.of(
          "its input would be read again, and is not a plain scan of fixed Parquet or ORC files");
    }
    return Optional.empty();
  }

  private static boolean isGroupTotal(WindowExpression function) {
    if (!(function.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame)
        || !(function.windowFunction() instanceof AggregateExpression aggregate)) {
      return false;
    }
    AggregateFunction kind = aggregate.aggregateFunction();
    // Under ORDER BY, even the rounding of a floating-point sum is fixed.
    boolean fixedRounding =
        function.windowSpec().orderSpec().nonEmpty() && KeyTypes.isFloating(kind.dataType());
    return frame.isUnbounded()
        && !fixedRounding
        && !aggregate.isDistinct()
        && MERGEABLE.stream().anyMatch(type -> type.isInstance(kind));
  }

  private static long taskBytes(Skew skew) {

    return Math.max(
        1, Math.min(Plans.advisoryBytes(), skew.version().policy().taskTarget().bytes()));
  }

  private LogicalPlan split(Expression index) {
    LogicalPlan input = window.child();
    Alias group = Expressions.alias(index, "hotkey_group");
    List<NamedExpression> totals = new ArrayList<>(List.of(group.toAttribute()));
    List<NamedExpression> columns = new ArrayList<>(Plans.output(input));
    List<Expression> needed = new ArrayList<>(List.of(group.toAttribute()));
    for (NamedExpression column : Scala.<NamedExpression>list(window.windowExpressions())) {
      Expression joinedBack =
          ((Alias) column)
              .child()
              .transformUp(
                  Scala.rule(
                      part -> {
                        if (!(part instanceof WindowExpression function)) {
                          return part;
                        }
                        Alias total = Expressions.alias(function.windowFunction(), "hotkey_total");
                        totals.add(total);
                        needed.add(total);
                        return total.toAttribute();
                      }));
      columns.add(Expressions.alias(joinedBack, column.name()));
    }

    LogicalPlan summed = hotRows(Plans.pruned(Plans.withColumn(input, group), needed), group);
    LogicalPlan totalsOfKeys = Plans.aggregate(summed, List.of(group.toAttribute()), totals);
    boolean small =
        totals.stream().allMatch(total -> ((Expression) total).dataType() instanceof NumericType);
    Expression fit = RowsInMemory.fit(totalsOfKeys, limit.heapBytes(), limit.heapBytes());
    Expression indexIfFit =
        small ? index : new If(fit, index, Expressions.literal(HotKeyIndex.COLD));
    Alias own = Expressions.alias(indexIfFit, "hotkey_index");
    LogicalPlan hot =
        Plans.join(
            hotRows(Plans.withColumn(input, own), own),
            small ? totalsOfKeys : Plans.where(totalsOfKeys, fit),
            Inner$.MODULE$,
            new EqualTo(own.toAttribute(), group.toAttribute()),
            Side.RIGHT.hint(BROADCAST$.MODULE$));
    LogicalPlan coldRows = Plans.where(input, new Not(HotKeyIndex.isHot(indexIfFit)));
    LogicalPlan cold =
        window.withNewChildren(
            Scala.seq(
                List.of(
                    Plans.repartitionInto(
                        coldRows, Scala.list(window.partitionSpec()), taskBytes(skew)))));
    return Plans.union(cold, Plans.select(hot, columns));
  }

  private static LogicalPlan hotRows(LogicalPlan input, Alias index) {
    return Plans.where(input, HotKeyIndex.isHot(index.toAttribute()));
  }
}
