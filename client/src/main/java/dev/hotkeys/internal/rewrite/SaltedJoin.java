package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.exec.BalancedJoin;
import dev.hotkeys.internal.exec.Shuffles;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A join on its own condition and on the cell, so that a hot key's cells go to different tasks.
 * With {@code 'U'} hot on the left and two cells:
 *
 * <pre>
 *   left   U U U U a   ->   (U,1) (U,2) (U,1) (U,2) (a,0)
 *   right  U a         ->   (U,1) (U,2) (a,0)
 * </pre>
 *
 * Each left row still meets each right row of its key exactly once, and each side is read once.
 *
 * @param plan the join, with each side's ticket after that side's columns
 */
record SaltedJoin(LogicalPlan plan, RoutedInput left, RoutedInput right) {

  /** The same rows and columns as {@code join}. */
  static LogicalPlan rewrite(EquiJoin join, List<Spread> spreads, BalancedJoin.Builder balance) {
    if (spreads.isEmpty()) {
      return balance.apply(
          join.node(), shuffles(join, spreads, balance), Expressions.literal(false));
    }
    SaltedJoin salted =
        of(join, spreads, balance, (spread, cells) -> side -> Route.of(join, side, spread, cells));
    LogicalPlan kept =
        Expressions.anyOf(salted.artefacts(join))
            .<LogicalPlan>map(artefact -> Plans.where(salted.plan(), new Not(artefact)))
            .orElse(salted.plan());
    return SecondPass.complete(
        Plans.select(kept, Plans.output(join.node())), join, spreads, balance);
  }

  /** The routes of one key. */
  interface Routes {
    Route of(Side side);
  }

  static SaltedJoin of(
      EquiJoin join,
      List<Spread> spreads,
      BalancedJoin.Builder balance,
      BiFunction<Spread, int[], Routes> routing) {
    Shuffles shuffles = shuffles(join, spreads, balance);
    CellPlacement placement = new CellPlacement(join, spreads, shuffles.partitions());
    List<Routes> routes =
        spreads.stream().map(spread -> routing.apply(spread, placement.place(spread))).toList();
    KeySlots slots = Spreads.slots(join, spreads);
    RoutedInput left = route(join, Side.LEFT, slots, routes);
    RoutedInput right = route(join, Side.RIGHT, slots, routes);
    Join salted =
        Plans.join(
            left.plan(),
            right.plan(),
            join.node().joinType(),
            new And(join.condition(), new EqualTo(left.cell(), right.cell())),
            join.node().hint());
    Expression hot =
        new GreaterThan(balance.streamed().pick(left, right).ticket(), Expressions.literal(0));
    return new SaltedJoin(balance.apply(salted, shuffles, hot), left, right);
  }

  private static RoutedInput route(EquiJoin join, Side side, KeySlots slots, List<Routes> routes) {
    return RoutedInput.of(
        join.input(side),
        join.keys(side),
        slots,
        routes.stream().map(key -> key.of(side)).toList());
  }

  private static Shuffles shuffles(
      EquiJoin join, List<Spread> spreads, BalancedJoin.Builder balance) {
    return Shuffles.choose(
        spreads.stream().mapToInt(Spread::cells).max().orElse(1),
        balance.streamed(),
        side -> Inputs.keepsOrder(join.input(side)));
  }

  RoutedInput input(Side side) {
    return side.pick(left, right);
  }

  /** The kinds of row that only the salting made; see {@link Route}. */
  private List<Expression> artefacts(EquiJoin join) {
    List<Expression> artefacts = new ArrayList<>();
    for (Side side : join.onlyTestsRight() ? List.<Side>of() : List.of(Side.values())) {
      RoutedInput own = input(side);
      if (own.routes().stream().anyMatch(route -> !route.witnesses().isEmpty())) {
        artefacts.add(own.has(Route.WITNESS));
      }
      if (own.routes().stream().anyMatch(Route::hasSpares)) {
        artefacts.add(
            new And(own.has(Route.SPARE), new IsNull(input(side.other()).ticketOrNull())));
      }
    }
    return artefacts;
  }
}
