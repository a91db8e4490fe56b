package dev.hotkeys.internal.rewrite;

import dev.hotkeys.HotKey;
import dev.hotkeys.internal.lookup.SessionSettings;
import dev.hotkeys.internal.rewrite.Spread.Method;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.RowWidth;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.Side;
import dev.hotkeys.schema.Load;
import dev.hotkeys.schema.PlanVersion;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the skewed side's rows out of the shuffle, by broadcasting the partner or its hot part.
 *
 * <p>Neither the plan nor the size of files can vouch for a broadcast: ten million equal rows fit
 * in a few kilobytes of Parquet. So the rows are measured first, each time.
 */
final class Broadcasts {
  private static final Logger LOG = LoggerFactory.getLogger(Broadcasts.class);

  /** How many scans of a row cost as much as shuffling it; see docs/join-speed.md. */
  private static final double SCANS_PER_SHUFFLE = 1.5;

  /** The matches of one hot row pile up on the heap before they reach the union. */
  private static final long MAX_HOT_PARTNERS = 100_000;

  private final SparkSession spark;
  private final EquiJoin join;
  private final Side skewed;
  private final PlanVersion plan;
  private final LogicalPlan partner;
  private final long limit;

  Broadcasts(SparkSession spark, EquiJoin join, Skew skew) {
    this.spark = spark;
    this.join = join;
    this.skewed = skew.side();
    this.plan = skew.plan();
    this.partner = join.input(skewed.other());
    this.limit = SessionSettings.of(spark).broadcastBytes();
  }

  private boolean isPossible() {
    return limit > 0
        && join.mayCopy(skewed.other())
        && EquiJoin.shuffleKeys(join.node(), skewed).stream()
            .noneMatch(key -> key.dataType().existsRecursively(KeyTypes::isCollated));
  }

  /** Whether a key's rows may stay in the tasks that read them, because each causes little work. */
  private boolean mayStayPut(Spread spread) {
    HotKey key = spread.key().planned();
    Load target = plan.policy().taskTarget();
    double bySize =
        Math.max((double) key.rows() / target.rows(), (double) key.bytes() / target.bytes());
    boolean costly = key.cost() > target.cost() && (double) key.cost() / target.cost() > bySize;
    return !costly && (spread.method() == Method.SCATTER || spread.lanes(skewed.other()) == 1);
  }

  /** Runs a small job over the partner, if its files are small enough to give hope. */
  boolean wholePartnerFits(List<Spread> wanted) {
    if (!isPossible()
        || !wanted.stream().allMatch(this::mayStayPut)
        || bytesOnDisk(partner) > limit / 2.0
        || !Inputs.isPlainScan(partner, leaf -> true)
        || partner.subqueriesAll().nonEmpty()) {
      return false;
    }
    try {
      return spark
          .sessionState()
          .executePlan(fits(partner, Long.MAX_VALUE), CommandExecutionMode.ALL())
          .executedPlan()
          .executeCollect()[0]
          .getBoolean(0);
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      LOG.debug("Could not measure the partner. The query itself will report any real fault.", e);
      return false;
    }
  }

  LogicalPlan wholePartner() {
    return broadcast(join);
  }

  /** The keys worth a second scan of the skewed side and two more of the partner, if any. */
  List<Spread> keysToKeepOut(List<Spread> wanted) {
    List<Spread> light = wanted.stream().filter(this::mayStayPut).toList();
    double rows = light.stream().mapToDouble(spread -> spread.key().planned().rows()).sum();
    double partners =
        light.stream().mapToDouble(spread -> spread.key().planned().partnerBytes()).sum();
    double saved = SCANS_PER_SHUFFLE * rows / plan.totals().totalRows();
    double spent = 1 + 2 * bytesOnDisk(partner) / bytesOnDisk(join.input(skewed));
    boolean worthIt =
        isPossible()
            // Only adaptive execution lets a broadcast wait for a long scan with no timeout.
            && spark.sessionState().conf().adaptiveExecutionEnabled()
            && saved > spent
            && partners <= limit
            && Inputs.isPlain(join.condition())
            && Inputs.isRepeatable(join.input(skewed))
            && Inputs.isRepeatable(partner);
    return worthIt ? light : List.of();
  }

  /**
   * Joins the rows of {@code keys} by broadcast and hands the rest to {@code shuffled}. If today's
   * partners of those keys turn out too large, every row goes to {@code shuffled}.
   */
  LogicalPlan split(List<Spread> keys, Function<EquiJoin, LogicalPlan> shuffled) {
    KeySlots slots = Spreads.slots(join, keys);
    Expression hotRow = KeySlots.isHot(slots.slotOf(join.keys(skewed)));
    Expression hotPartner = KeySlots.isHot(slots.slotOf(join.keys(skewed.other())));
    Expression small =
        Expressions.coalesce(
            Expressions.subquery(fits(Plans.where(partner, hotPartner), MAX_HOT_PARTNERS)), false);
    Expression keptOut = new And(small, hotRow);
    LogicalPlan rows = join.input(skewed);
    EquiJoin hot =
        join.withInput(skewed, Plans.where(rows, keptOut))
            .withInput(skewed.other(), Plans.where(partner, new And(small, hotPartner)));
    EquiJoin rest = join.withInput(skewed, Plans.where(rows, new Not(keptOut)));
    return Plans.union(shuffled.apply(rest), broadcast(hot));
  }

  private LogicalPlan broadcast(EquiJoin equi) {
    return Plans.join(
        equi.node().left(),
        equi.node().right(),
        equi.node().joinType(),
        equi.condition(),
        skewed.other().hint(BROADCAST$.MODULE$));
  }

  /** One row that says whether {@code rows} are within the limit. */
  private LogicalPlan fits(LogicalPlan rows, long maxRows) {
    Expression width = RowWidth.of(Plans.output(rows));
    Expression bytes = Expressions.coalesce(new Sum(width).toAggregateExpression(), 0L);
    Expression count =
        new Count(Scala.seq(List.of(Expressions.literal(1)))).toAggregateExpression();
    Expression fits =
        new And(
            new LessThanOrEqual(bytes, Expressions.literal(limit)),
            new LessThanOrEqual(count, Expressions.literal(maxRows)));
    return Plans.aggregate(
        Plans.pruned(rows, List.of(width)),
        List.of(),
        List.of(Expressions.alias(fits, "hotkey_fits")));
  }

  private static double bytesOnDisk(LogicalPlan input) {
    return input.stats().sizeInBytes().doubleValue();
  }
}
