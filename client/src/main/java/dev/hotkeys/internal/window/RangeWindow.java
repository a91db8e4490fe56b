package dev.hotkeys.internal.window;

import dev.hotkeys.internal.rewrite.RowsInMemory;
import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.KnownFunctions;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.SparkVersions;
import dev.hotkeys.internal.window.Carry.Kind;
import dev.hotkeys.internal.window.Needs.Bound;
import dev.hotkeys.internal.window.Needs.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FrameLessOffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NthValue;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.PreciseTimestampConversion;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.RowNumberLike;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Covariance;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import scala.Option;

/**
 * One window, restated for a range with its context. With a range that starts at the third row:
 *
 * <pre>
 *   x                 5   7 | 1   2
 *   lag(x)                7 | 7   1       the context row is the real row before the range
 *   sum(x) so far        12 | 13  15      its copy of x holds the sum of all earlier ranges
 *   row_number()          1 | 2   3       and then 1 is added: 2 rows before, less 1 of context
 * </pre>
 */
final class RangeWindow {
  /** Above this, the rows that one frame needs of its neighbours are too many to collect. */
  private static final int MAX_REACH_ROWS = 10_000;

  /** Functions that cannot fail on the shortened frame of a context row, as {@code corr} can. */
  private static final List<Class<?>> SLIDING =
      List.of(
          Sum.class,
          Average.class,
          Count.class,
          Min.class,
          Max.class,
          BitAggregate.class,
          First.class,
          Last.class,
          NthValue.class,
          CentralMomentAgg.class,
          Covariance.class);

  /** Whether a row is the range's own, and not of its context. */
  final Attribute own = Expressions.attribute("hotkey_own", DataTypes.BooleanType);

  private final Attribute rowsBefore =
      Expressions.attribute("hotkey_rows_before", DataTypes.IntegerType);
  private final Attribute tiesBefore =
      Expressions.attribute("hotkey_ties_before", DataTypes.IntegerType);
  private final Attribute allRows = Expressions.attribute("hotkey_all_rows", DataTypes.IntegerType);

  private final Window window;
  private final List<NamedExpression> arguments;
  private final List<NamedExpression> functions = new ArrayList<>();
  private final List<NamedExpression> results;
  private final List<Carry> carries = new ArrayList<>();
  private final List<Attribute> totals = new ArrayList<>();
  private final List<Bound> bounds = new ArrayList<>();
  private final List<String> obstacles = new ArrayList<>();

  /** At least one row, which holds the carried values. */
  private Reach before = new Reach(1, 0);

  private Reach after = new Reach(1, 0);
  private boolean keepsTiesTogether;
  private boolean countsTies;
  private boolean addsFloats;

  private RangeWindow(Window window) {
    this.window = window;
    this.arguments = new ArrayList<>(Plans.output(window.child()));
    this.results = new ArrayList<>(arguments);
  }

  static RangeWindow of(Window window) {
    RangeWindow range = new RangeWindow(window);
    for (NamedExpression column : Scala.<NamedExpression>list(window.windowExpressions())) {
      range.results.add(
          (NamedExpression)
              ((Expression) column)
                  .transformUp(
                      Scala.rule(
                          part ->
                              part instanceof WindowExpression call ? range.restate(call) : part)));
    }
    return range;
  }

  Optional<String> obstacle() {
    return Math.max(before.rows(), after.rows()) > MAX_REACH_ROWS
        ? Optional.of("it reaches over more than " + MAX_REACH_ROWS + " rows")
        : obstacles.stream().findFirst();
  }

  /** Whether it has a running or total sum whose digits depend on the order of its terms. */
  boolean addsFloats() {
    return addsFloats;
  }

  boolean keepsTiesTogether() {
    return keepsTiesTogether;
  }

  /** Whether a result depends on which row comes first, even if the window has no order. */
  boolean picksRows() {
    return carries.stream()
            .anyMatch(carry -> carry.kind() == Kind.FIRST || carry.kind() == Kind.LAST)
        || Plans.expressions(window).stream()
            .flatMap(Expressions::walk)
            .anyMatch(part -> part instanceof SpecifiedWindowFrame frame && !frame.isUnbounded());
  }

  /** The input's columns, and then a column for each {@link Carry} and each {@link Bound}. */
  List<NamedExpression> arguments() {
    return arguments;
  }

  /** The columns of the rows that {@link RangeContext#around} gives. */
  List<Attribute> columnsWithContext() {
    return Stream.of(
            arguments.stream().map(NamedExpression::toAttribute).toList(),
            List.of(own, rowsBefore, tiesBefore, allRows),
            totals)
        .flatMap(List::stream)
        .toList();
  }

  /** The window functions over a range and its context. */
  List<NamedExpression> functions() {
    return functions;
  }

  /** The window's columns, from those of {@link #columnsWithContext} and {@link #functions}. */
  List<NamedExpression> results() {
    return results;
  }

  Needs needs() {
    List<Attribute> columns = arguments.stream().map(NamedExpression::toAttribute).toList();
    List<SortOrder> order = Expressions.bound(Scala.<SortOrder>list(window.orderSpec()), columns);
    Expression position =
        before.distance() + after.distance() > 0
            ? position(order.get(0).child())
            : Expressions.literal(0L);
    return new Needs(
        columns.stream().map(Attribute::dataType).toList(),
        before,
        after,
        carries,
        countsTies ? order : List.of(),
        position,
        bounds);
  }

  private Expression restate(WindowExpression call) {
    Expression function = call.windowFunction();
    if (function instanceof FrameLessOffsetWindowFunction offset) {
      return offset(call, offset);
    }
    if (function instanceof RowNumberLike || function instanceof RankLike) {
      return ranking(call);
    }
    Optional<Frame> found = Frame.of(call.windowSpec());
    if (found.isEmpty() || !(found.get().isSliding() || found.get().takesWholeRanges())) {
      return refuse(
          call,
          "its frame is neither a running one nor a fixed number of rows or units around the row");
    }
    Frame frame = found.get();
    keepsTiesTogether |= !frame.byRows() && !frame.isWhole();
    if (function instanceof AggregateExpression aggregate) {
      if (aggregate.isDistinct() || aggregate.filter().isDefined()) {
        return refuse(call, "it has DISTINCT or FILTER");
      }
      function = aggregate.aggregateFunction();
    }
    return frame.isSliding() ? sliding(call, function, frame) : running(call, function, frame);
  }

  private Expression ranking(WindowExpression call) {
    Expression function = call.windowFunction();
    keepsTiesTogether |= function instanceof RankLike || function instanceof CumeDist;
    if (function instanceof DenseRank) {
      countsTies = true;
      return new Add(local(call), tiesBefore);
    }
    if (function instanceof RowNumber || function instanceof Rank) {
      return new Add(local(call), rowsBefore);
    }
    if (function instanceof PercentRank) {
      Expression rank = new Add(local(call, new Rank(function.children())), rowsBefore);
      return Call.of(Share.PERCENT_RANK, List.of(rank, allRows));
    }
    if (function instanceof CumeDist) {
      Expression count = cast(local(call, RowsInMemory.count()), DataTypes.IntegerType);
      return Call.of(Share.CUME_DIST, List.of(new Add(count, rowsBefore), allRows));
    }
    return function instanceof NTile tiles
        ? Call.of(
            Share.NTILE,
            List.of(new Add(local(call, new RowNumber()), rowsBefore), allRows, tiles.buckets()))
        : refuse(call, function.prettyName() + " is not known to be safe to split");
  }

  private Expression offset(WindowExpression call, FrameLessOffsetWindowFunction function) {
    if (!call.windowFunction()
        .children()
        .forall(child -> child instanceof Attribute || child.foldable())) {
      return refuse(
          call, "the argument of " + call.windowFunction().prettyName() + " is no plain column");
    }
    long offset = ((Number) function.offset().eval(null)).longValue();
    reach(-offset, offset, true);
    if (!function.ignoreNulls() || offset == 0) {
      return local(call);
    }
    Attribute values =
        carry(
            function.input(),
            offset < 0 ? Kind.LAST : Kind.FIRST,
            (int) Math.min(Math.abs(offset), Integer.MAX_VALUE),
            offset < 0,
            offset > 0);
    return local(call, withFirstChild(call.windowFunction(), values));
  }

  /** The context has all real rows of the frame, and Spark goes through them in the same order. */
  private Expression sliding(WindowExpression call, Expression function, Frame frame) {
    if (!KnownFunctions.isStable(function)
        || SLIDING.stream().noneMatch(kind -> kind.isInstance(function))) {
      return refuse(call, function.prettyName() + " is not known to be safe to split");
    }
    if (KeyTypes.isFloating(function.dataType()) && SparkVersions.addsFramesAsTrees()) {
      return refuse(
          call, "Spark's segment tree would add a range's floating-point numbers in another order");
    }
    reach(-frame.lower(), frame.upper(), frame.byRows());
    if (!frame.byRows() && (frame.lower() != 0 || frame.upper() != 0)) {
      Expression order = window.orderSpec().head().child();
      double most = Math.pow(2, order.dataType().defaultSize() * 8 - 2);
      bound(
          position(order),
          false,
          most - (double) Math.max(Math.abs(frame.lower()), Math.abs(frame.upper())));
    }
    // The shortened frames of context rows must not overflow where no whole frame does.
    DataType total =
        function instanceof Average average ? average.sumDataType() : function.dataType();
    if ((function instanceof Sum || function instanceof Average) && !KeyTypes.isFloating(total)) {
      return boundSum(function.children().head(), total)
          ? local(call)
          : refuse(call, "it adds intervals");
    }
    return local(call);
  }

  private Expression running(WindowExpression call, Expression function, Frame frame) {
    if (function instanceof First first) {
      return picked(call, first.child(), first.ignoreNulls(), Kind.FIRST, 1, frame);
    }
    if (function instanceof Last last) {
      return picked(call, last.child(), last.ignoreNulls(), Kind.LAST, 1, frame);
    }
    if (function instanceof NthValue nth) {
      return picked(
          call,
          nth.input(),
          nth.ignoreNulls(),
          Kind.FIRST,
          ((Number) nth.offset().eval(null)).intValue(),
          frame);
    }
    if (function instanceof Count) {
      return count(call, Scala.list(function.children()), frame);
    }
    if (function instanceof Sum || function instanceof Average) {
      return added(call, (DeclarativeAggregate) function, frame);
    }
    if ((function instanceof Min || function instanceof Max)
        && KeyTypes.isHashable(function.dataType())) {
      return folded(
          call,
          function,
          function.children().head(),
          function instanceof Min ? Kind.MIN : Kind.MAX,
          frame);
    }
    if (function instanceof BitAggregate bits) {
      Kind kind = Kind.valueOf(bits.nodeName().toUpperCase(Locale.ROOT));
      return cast(
          folded(call, function, cast(function.children().head(), DataTypes.LongType), kind, frame),
          function.dataType());
    }
    return refuse(
        call, function.prettyName() + " has no small state that a range could start from");
  }

  /** Where nulls count, each value is wrapped, since the context's nulls must not. */
  private Expression picked(
      WindowExpression call,
      Expression value,
      boolean ignoreNulls,
      Kind kind,
      int count,
      Frame frame) {
    if (!(value instanceof Attribute || value.foldable())) {
      return refuse(call, "the value that it picks is no plain column");
    }
    Attribute values =
        carry(
            ignoreNulls ? value : Expressions.struct(List.of(value)),
            kind,
            count,
            frame.fromStart(),
            frame.toEnd());
    Expression function =
        count > 1
            ? new NthValue(values, Expressions.literal(count), true)
            : (kind == Kind.FIRST ? new First(values, true) : new Last(values, true))
                .toAggregateExpression();
    Attribute result = local(call, function);
    return ignoreNulls ? result : new GetStructField(result, 0, Option.empty());
  }

  private Expression added(WindowExpression call, DeclarativeAggregate function, Frame frame) {
    Expression term = function.children().head();
    DataType total =
        function instanceof Average average ? average.sumDataType() : function.dataType();
    if (KeyTypes.isFloating(term.dataType())) {
      addsFloats = true;
    } else if (!boundSum(term, total)) {
      return refuse(call, "it adds intervals");
    }
    Expression sum = cast(folded(call, new Sum(term), cast(term, total), Kind.SUM, frame), total);
    if (!(function instanceof Average average)) {
      return sum;
    }
    Expression count = count(call, List.of(term), frame);
    return average
        .evaluateExpression()
        .transformUp(
            Scala.rule(
                part ->
                    part.equals(average.sum())
                        ? sum
                        : part.equals(average.count()) ? count : part));
  }

  private Expression count(WindowExpression call, List<Expression> values, Frame frame) {
    Expression missing =
        Expressions.anyOf(values.stream().<Expression>map(IsNull::new).toList())
            .orElse(Expressions.literal(false));
    Expression one = new If(missing, Expressions.literal(0L), Expressions.literal(1L));
    return Expressions.coalesce(folded(call, new Sum(one), one, Kind.SUM, frame), 0L);
  }

  private Expression folded(
      WindowExpression call, Expression aggregate, Expression value, Kind kind, Frame frame) {
    if (frame.isWhole()) {
      // Computed once, so that a floating-point total has the same digits in every range.
      carry(value, kind, 1, false, false);
      totals.add(Expressions.attribute("hotkey_total", value.dataType()).withNullability(true));
      return totals.get(totals.size() - 1);
    }
    Attribute values = carry(value, kind, 1, frame.fromStart(), frame.toEnd());
    return local(
        call, ((AggregateFunction) withFirstChild(aggregate, values)).toAggregateExpression());
  }

  private Attribute carry(
      Expression value, Kind kind, int count, boolean fromBefore, boolean fromAfter) {
    carries.add(new Carry(arguments.size(), value.dataType(), kind, count, fromBefore, fromAfter));
    reach(fromBefore ? count : 0, fromAfter ? count : 0, true);
    // Nullable, whatever the value is, since context rows have nulls there.
    Alias column =
        Expressions.alias(
            new If(Expressions.literal(true), value, new Literal(null, value.dataType())),
            "hotkey_argument");
    arguments.add(column);
    return column.toAttribute();
  }

  /** False if the terms are no numbers. A {@code double} holds whole numbers exactly up to 2^53. */
  private boolean boundSum(Expression term, DataType total) {
    if (!(term.dataType() instanceof NumericType)) {
      return false;
    }
    double most =
        total instanceof DecimalType decimal
            ? Math.pow(10, decimal.precision() - decimal.scale())
            : Math.pow(2, KeyTypes.isFloating(total) ? 53 : 63);
    // With a margin for the rounding of the check itself.
    bound(term, true, 0.99 * most);
    return true;
  }

  private void bound(Expression value, boolean summed, double limit) {
    bounds.add(new Bound(arguments.size(), summed, limit));
    arguments.add(Expressions.alias(cast(value, DataTypes.DoubleType), "hotkey_magnitude"));
  }

  private void reach(long back, long ahead, boolean byRows) {
    before = before.atLeast(byRows ? back : 0, byRows ? 0 : back);
    after = after.atLeast(byRows ? ahead : 0, byRows ? 0 : ahead);
  }

  private Attribute local(WindowExpression call) {
    return local(call, call.windowFunction());
  }

  private Attribute local(WindowExpression call, Expression function) {
    Alias column =
        Expressions.alias(new WindowExpression(function, call.windowSpec()), "hotkey_in_range");
    functions.add(column);
    return column.toAttribute();
  }

  private Expression refuse(WindowExpression call, String reason) {
    obstacles.add(reason);
    return call;
  }

  /** The number that stands for a date, a time or a whole number. */
  private static Expression position(Expression order) {
    if (order.dataType() instanceof DateType) {
      return cast(new UnixDate(order), DataTypes.LongType);
    }
    return order.dataType() instanceof IntegralType
        ? cast(order, DataTypes.LongType)
        : new PreciseTimestampConversion(order, order.dataType(), DataTypes.LongType);
  }

  private static Expression withFirstChild(Expression function, Expression child) {
    List<Expression> children = Scala.list(function.children());
    children.set(0, child);
    return function.withNewChildren(Scala.seq(children));
  }

  private static Expression cast(Expression value, DataType type) {
    return Expressions.tryCast(value, type, "UTC");
  }
}
