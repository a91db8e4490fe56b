package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.exec.BalancedJoin;
import dev.hotkeys.internal.rewrite.Spread.Method;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Side;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Finds which copied rows match at all, where that does not follow from their key, as in {@code
 * customers LEFT JOIN events ON id = customer AND time < closed} with a hot customer.
 *
 * <p>The hot rows are joined again, only to test each copy against its cell. A row has a match if
 * any copy has. Copies need no identity for that: rows that agree in all the columns that the
 * condition reads have the same matches.
 */
final class SecondPass {
  private SecondPass() {}

  /** The side to copy with a second pass, if one is needed and can be shown exact. */
  static Optional<Side> sideFor(EquiJoin join, List<Spread> wanted) {
    if (join.node().joinType() instanceof ExistenceJoin
        || !Inputs.isPlain(join.condition())
        || !Inputs.isRepeatable(join.node().left())
        || !Inputs.isRepeatable(join.node().right())) {
      return Optional.empty();
    }
    return Stream.of(Side.values())
        .max(Comparator.comparingLong(side -> lanes(wanted, side)))
        .filter(heavy -> !Spreads.maySplit(join, heavy))
        .map(Side::other)
        .filter(
            copied ->
                compared(join, copied).stream()
                    .allMatch(column -> KeyTypes.comparesByBytes(column.dataType())));
  }

  private static long lanes(List<Spread> spreads, Side side) {
    return spreads.stream()
        .filter(spread -> spread.method() != Method.SCATTER)
        .mapToLong(spread -> spread.lanes(side) - 1)
        .sum();
  }

  private static List<Attribute> compared(EquiJoin join, Side side) {
    return Plans.output(Plans.pruned(join.input(side), List.of(join.condition())));
  }

  /** Adds to {@code firstPass} the rows that it left out for {@link Method#RECOUNT} keys. */
  static LogicalPlan complete(
      LogicalPlan firstPass, EquiJoin join, List<Spread> spreads, BalancedJoin.Builder balance) {
    List<Spread> recounted =
        spreads.stream()
            .filter(spread -> spread.method() == Method.RECOUNT)
            .filter(spread -> spread.cells() > 1 || join.onlyTestsRight())
            .toList();
    if (recounted.isEmpty()) {
      return firstPass;
    }
    Side copied = recounted.stream().anyMatch(spread -> spread.left() > 1) ? Side.RIGHT : Side.LEFT;
    KeySlots slots = Spreads.slots(join, recounted);
    LogicalPlan kept = hotRows(join, copied, slots);
    LogicalPlan tested =
        Plans.pruned(hotRows(join, copied.other(), slots), List.of(join.condition()));

    Attribute matched = Expressions.attribute("hotkey_matched", DataTypes.BooleanType);
    EquiJoin test =
        new EquiJoin(
            Plans.join(kept, tested, new ExistenceJoin(matched), join.condition(), JoinHint.NONE()),
            join.equalities().stream().map(equality -> equality.withFirst(copied)).toList());
    SaltedJoin salted =
        SaltedJoin.of(
            test,
            recounted.stream()
                .map(spread -> new Spread(spread.key(), 1, spread.cells(), Method.SALT))
                .toList(),
            balance.streaming(Side.LEFT),
            (spread, cells) -> side -> route(side, spread, cells));
    LogicalPlan judged =
        Plans.withGroupTotal(
            salted.plan(),
            compared(join, copied),
            new Max(matched).toAggregateExpression(),
            "hotkey_any_match");
    Attribute any = judged.output().last();
    Expression wanted =
        new And(new Not(salted.left().has(Route.SPARE)), join.isSemi() ? any : new Not(any));
    return Plans.union(firstPass, padded(Plans.where(judged, wanted), join));
  }

  private static Route route(Side side, Spread spread, int[] cells) {
    return new Route(
        IntStream.range(0, spread.lanes(side))
            .mapToObj(lane -> Route.tickets(side, spread, cells, lane, 0, Route.SPARE))
            .toList(),
        List.of());
  }

  private static LogicalPlan hotRows(EquiJoin join, Side side, KeySlots slots) {
    return Plans.where(join.input(side), KeySlots.isHot(slots.slotOf(join.keys(side))));
  }

  /** The join's columns, with nulls for those that {@code rows} lacks. */
  private static LogicalPlan padded(LogicalPlan rows, EquiJoin join) {
    List<NamedExpression> columns =
        Plans.output(join.node()).stream()
            .<NamedExpression>map(
                column ->
                    rows.outputSet().contains(column)
                        ? column
                        : Expressions.alias(new Literal(null, column.dataType()), column.name()))
            .toList();
    return Plans.select(rows, columns);
  }
}
