package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.exec.BalancedJoin;
import dev.hotkeys.internal.exec.PartitionCounters;
import dev.hotkeys.internal.rewrite.Spread.Method;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;

/**
 * Chooses how to run a skewed join. In order: leave it alone; broadcast the whole partner; keep the
 * light hot keys out of the shuffle; salt the keys that remain.
 */
public final class JoinRewrite {
  private final SparkSession spark;
  private final PartitionCounters tallies;

  /** One instance serves one query. */
  public JoinRewrite(SparkSession spark) {
    this.spark = spark;
    this.tallies = new PartitionCounters(spark.sparkContext());
  }

  public RewriteResult apply(Join node, List<Skew> claims) {
    Skew main =
        claims.stream().max(Comparator.comparingDouble(JoinRewrite::hotBytes)).orElseThrow();
    List<Skew> skews =
        claims.stream().filter(skew -> skew.positions().equals(main.positions())).toList();
    EquiJoin join = EquiJoin.of(node).keyedOn(main.positions());
    List<Spread> wanted = Spreads.wanted(join, skews);
    if (wanted.isEmpty()) {
      return RewriteResult.leftAlone(TypedKey.whyNone(main.plan()));
    }
    return obstacle(join)
        .map(RewriteResult::leftAlone)
        .orElseGet(() -> choose(join, main, skews, wanted));
  }

  private Optional<String> obstacle(EquiJoin join) {
    if (!join.hasKnownType()) {
      return Optional.of("this kind of join is not supported");
    }
    if (!join.condition().deterministic()) {
      return Optional.of("its condition is not deterministic");
    }
    var state = spark.sessionState();
    if (state.planner().JoinSelection().canPlanAsBroadcastHashJoin(join.node(), state.conf())) {
      return Optional.of("Spark broadcasts it anyway");
    }
    return hints(join)
        .filter(hint -> !hint.equals(SHUFFLE_MERGE$.MODULE$) && !hint.equals(SHUFFLE_HASH$.MODULE$))
        // A broadcast that this type of join does not allow has no effect in plain Spark either.
        .filter(hint -> !hint.equals(BROADCAST$.MODULE$))
        .findAny()
        .map(hint -> "it has the hint " + hint);
  }

  private RewriteResult choose(EquiJoin join, Skew main, List<Skew> skews, List<Spread> wanted) {
    List<Spread> useful = Spreads.legal(join, wanted);
    if (useful.isEmpty()) {
      return RewriteResult.leftAlone(whyUseless(wanted));
    }
    boolean free = hints(join).findAny().isEmpty();
    Broadcasts broadcasts = new Broadcasts(spark, join, main);
    if (free && broadcasts.wholePartnerFits(wanted)) {
      return RewriteResult.rewritten(
          broadcasts.wholePartner(),
          skews,
          "the " + main.side().other() + " side is broadcast, because it measures small today");
    }

    List<Spread> keptOut = free ? broadcasts.keysToKeepOut(useful) : List.of();
    List<Spread> salted = new ArrayList<>(useful);
    salted.removeAll(new HashSet<>(keptOut));
    BalancedJoin.Builder balance =
        new BalancedJoin.Builder(
            tallies,
            join.onlyTestsRight() ? Side.LEFT : main.side(),
            main.plan().policy().taskTarget().bytes(),
            !keptOut.isEmpty()
                || salted.stream().anyMatch(spread -> spread.method() == Method.RECOUNT));
    LogicalPlan plan =
        keptOut.isEmpty()
            ? SaltedJoin.rewrite(join, salted, balance)
            : broadcasts.split(keptOut, rest -> SaltedJoin.rewrite(rest, salted, balance));

    List<String> steps = new ArrayList<>();
    if (!keptOut.isEmpty()) {
      steps.add(
          TypedKey.some(keptOut.stream().map(spread -> spread.key().label()).toList())
              + ": kept out of the shuffle if the partners measure small, because that saves more"
              + " than a second scan costs");
    }
    steps.addAll(Spreads.describe(salted));
    steps.add(free ? "hash join if today's partitions fit" : "joined as hinted");
    return RewriteResult.rewritten(plan, skews, String.join("; ", steps));
  }

  private static String whyUseless(List<Spread> wanted) {
    if (wanted.stream().allMatch(spread -> spread.method() == Method.SCATTER)) {
      return "only null is hot, and Spark drops null keys before this join";
    }
    return wanted.stream().allMatch(spread -> spread.cells() == 1)
        ? "the plan gives no key more than one salt"
        : "the condition reads more than the key, so copied rows would need a second pass over"
            + " plain scans of fixed Parquet or ORC files, compared on exact types";
  }

  private static Stream<JoinStrategyHint> hints(EquiJoin join) {
    return Stream.of(Side.values()).flatMap(side -> side.strategy(join.node().hint()).stream());
  }

  private static double hotBytes(Skew skew) {
    return skew.plan().hotKeys().stream().mapToDouble(key -> 1.0 + key.bytes()).sum();
  }
}
