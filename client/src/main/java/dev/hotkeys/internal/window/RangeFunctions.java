package dev.hotkeys.internal.window;

import static dev.hotkeys.internal.window.RangeWindow.cast;

import dev.hotkeys.internal.rewrite.RowsInMemory;
import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.KnownFunctions;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.SparkVersions;
import dev.hotkeys.internal.window.Carry.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FrameLessOffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.NthValue;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.RowNumberLike;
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
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import scala.Option;

/**
 * Restates each kind of window function in terms of a {@link RangeWindow}, or tells it why that
 * cannot be exact.
 */
record RangeFunctions(RangeWindow range) {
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

  Expression restate(WindowExpression call) {
    Expression function = call.windowFunction();
    if (function instanceof FrameLessOffsetWindowFunction offset) {
      return offset(call, offset);
    }
    if (function instanceof RowNumberLike || function instanceof RankLike) {
      return ranking(call);
    }
    Optional<Frame> found = Frame.of(call.windowSpec());
    if (found.isEmpty() || !(found.get().isSliding() || found.get().takesWholeRanges())) {
      return range.refuse(
          call,
          "its frame is neither a running one nor a fixed number of rows or units around the row");
    }
    Frame frame = found.get();
    if (!frame.byRows() && !frame.isWhole()) {
      range.keepTiesTogether();
    }
    if (function instanceof AggregateExpression aggregate) {
      if (aggregate.isDistinct() || aggregate.filter().isDefined()) {
        return range.refuse(call, "it has DISTINCT or FILTER");
      }
      function = aggregate.aggregateFunction();
    }
    return frame.isSliding() ? sliding(call, function, frame) : running(call, function, frame);
  }

  private Expression ranking(WindowExpression call) {
    Expression function = call.windowFunction();
    if (function instanceof RankLike || function instanceof CumeDist) {
      range.keepTiesTogether();
    }
    if (function instanceof DenseRank) {
      range.countTies();
      return new Add(range.local(call), range.tiesBefore);
    }
    if (function instanceof RowNumber || function instanceof Rank) {
      return new Add(range.local(call), range.rowsBefore);
    }
    if (function instanceof PercentRank) {
      Expression rank = new Add(range.local(call, new Rank(function.children())), range.rowsBefore);
      return Call.of(Share.PERCENT_RANK, List.of(rank, range.allRows));
    }
    if (function instanceof CumeDist) {
      Expression count = cast(range.local(call, RowsInMemory.count()), DataTypes.IntegerType);
      return Call.of(Share.CUME_DIST, List.of(new Add(count, range.rowsBefore), range.allRows));
    }
    return function instanceof NTile tiles
        ? Call.of(
            Share.NTILE,
            List.of(
                new Add(range.local(call, new RowNumber()), range.rowsBefore),
                range.allRows,
                tiles.buckets()))
        : range.refuse(call, function.prettyName() + " is not known to be safe to split");
  }

  private Expression offset(WindowExpression call, FrameLessOffsetWindowFunction function) {
    if (!call.windowFunction()
        .children()
        .forall(child -> child instanceof Attribute || child.foldable())) {
      return range.refuse(
          call, "the argument of " + call.windowFunction().prettyName() + " is no plain column");
    }
    long offset = ((Number) function.offset().eval(null)).longValue();
    range.reach(-offset, offset, true);
    if (!function.ignoreNulls() || offset == 0) {
      return range.local(call);
    }
    Attribute values =
        range.carry(
            function.input(),
            offset < 0 ? Kind.LAST : Kind.FIRST,
            (int) Math.min(Math.abs(offset), Integer.MAX_VALUE),
            offset < 0,
            offset > 0);
    return range.local(call, withFirstChild(call.windowFunction(), values));
  }

  /** The context has all real rows of the frame, and Spark goes through them in the same order. */
  private Expression sliding(WindowExpression call, Expression function, Frame frame) {
    if (!KnownFunctions.isStable(function)
        || SLIDING.stream().noneMatch(kind -> kind.isInstance(function))) {
      return range.refuse(call, function.prettyName() + " is not known to be safe to split");
    }
    if (KeyTypes.isFloating(function.dataType()) && SparkVersions.addsFramesAsTrees()) {
      return range.refuse(
          call, "Spark's segment tree would add a range's floating-point numbers in another order");
    }
    range.reach(-frame.lower(), frame.upper(), frame.byRows());
    if (!frame.byRows() && (frame.lower() != 0 || frame.upper() != 0)) {
      Expression order = call.windowSpec().orderSpec().head().child();
      double most = Math.pow(2, order.dataType().defaultSize() * 8 - 2);
      range.bound(
          RangeWindow.position(order),
          false,
          most - (double) Math.max(Math.abs(frame.lower()), Math.abs(frame.upper())));
    }
    // The shortened frames of context rows must not overflow where no whole frame does.
    DataType total =
        function instanceof Average average ? average.sumDataType() : function.dataType();
    if ((function instanceof Sum || function instanceof Average) && !KeyTypes.isFloating(total)) {
      return boundSum(function.children().head(), total)
          ? range.local(call)
          : range.refuse(call, "it adds intervals");
    }
    return range.local(call);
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
    return range.refuse(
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
      return range.refuse(call, "the value that it picks is no plain column");
    }
    Attribute values =
        range.carry(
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
    Attribute result = range.local(call, function);
    return ignoreNulls ? result : new GetStructField(result, 0, Option.empty());
  }

  private Expression added(WindowExpression call, DeclarativeAggregate function, Frame frame) {
    Expression term = function.children().head();
    DataType total =
        function instanceof Average average ? average.sumDataType() : function.dataType();
    if (KeyTypes.isFloating(term.dataType())) {
      range.addFloats();
    } else if (!boundSum(term, total)) {
      return range.refuse(call, "it adds intervals");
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
      return range.total(value, kind);
    }
    Attribute values = range.carry(value, kind, 1, frame.fromStart(), frame.toEnd());
    return range.local(
        call, ((AggregateFunction) withFirstChild(aggregate, values)).toAggregateExpression());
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
    range.bound(term, true, 0.99 * most);
    return true;
  }

  private static Expression withFirstChild(Expression function, Expression child) {
    List<Expression> children = Scala.list(function.children());
    children.set(0, child);
    return function.withNewChildren(Scala.seq(children));
  }
}
