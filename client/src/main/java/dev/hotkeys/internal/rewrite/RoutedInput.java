package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ShiftRight;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/** One side of a salted join: a row for each ticket, where a cold row has the one ticket 0. */
record RoutedInput(LogicalPlan plan, Attribute ticket, List<Route> routes) {
  private static final String TICKET = "hotkey_ticket";

  static RoutedInput of(
      LogicalPlan input, List<Expression> key, KeySlots slots, List<Route> routes) {
    boolean oneLane = routes.stream().allMatch(route -> route.lanes().size() == 1);
    boolean inTurn = oneLane || Inputs.keepsOrder(input) || isOnlyItsKey(input, key);
    Router router = new Router(routes, inTurn);
    Expression zero = Expressions.literal(0);
    Alias slot = Expressions.alias(slots.slotOf(key), "hotkey_slot");
    Expression tickets =
        new If(
            KeySlots.isHot(slot.toAttribute()),
            Call.of(
                router,
                List.of(slot.toAttribute(), inTurn ? zero : StableColumns.hash(input, zero))),
            new Literal(router.value(List.of(0)), router.resultType()));

    Alias routed = Expressions.alias(tickets, router.isSingle() ? TICKET : TICKET + "s");
    List<NamedExpression> columns = new ArrayList<>(Plans.output(input));
    columns.add(routed);
    LogicalPlan plan = Plans.select(Plans.withColumn(input, slot), columns);
    if (router.isSingle()) {
      return new RoutedInput(plan, routed.toAttribute(), routes);
    }
    Attribute ticket = Expressions.attribute(TICKET, DataTypes.IntegerType);
    return new RoutedInput(Plans.explode(plan, routed.toAttribute(), ticket), ticket, routes);
  }

  /** Rows that are nothing but their key are interchangeable, so their order cannot matter. */
  private static boolean isOnlyItsKey(LogicalPlan input, List<Expression> key) {
    List<Attribute> columns = Plans.output(input);
    return columns.size() == 1
        && key.size() == 1
        && columns.get(0).semanticEquals(key.get(0))
        && KeyTypes.comparesByBytes(key.get(0).dataType());
  }

  Expression cell() {
    return new ShiftRight(ticket, Expressions.literal(Route.FLAG_BITS));
  }

  /** The ticket above an outer join, where it is null if this side is missing. */
  Attribute ticketOrNull() {
    return ticket.withNullability(true);
  }

  /** Never null. */
  Expression has(int flag) {
    Expression bit = Expressions.literal(flag);
    return new EqualNullSafe(new BitwiseAnd(ticketOrNull(), bit), bit);
  }
}
