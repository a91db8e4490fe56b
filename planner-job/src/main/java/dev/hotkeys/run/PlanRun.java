package dev.hotkeys.run;

import dev.hotkeys.config.PlannerSettings;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.notify.Notifier;
import dev.hotkeys.publish.Publisher;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One run of the planner: every outcome passes through {@link #settle}, in order of date. */
public final class PlanRun {
  /** Null in a dry run. */
  private final @Nullable Publisher publisher;

  private final Map<String, Watch> watches;
  private final Set<String> repaired = new HashSet<>();

  private PlanRun(@Nullable Publisher publisher, Map<String, Watch> watches) {
    this.publisher = publisher;
    this.watches = watches;
  }

  /**
   * Plans, judges and publishes the days, and hands each outcome to the receiver once it is final.
   * Then it delivers the notifications and metrics.
   */
  public static void run(
      SparkSession spark,
      PlannerSettings settings,
      List<LocalDate> days,
      boolean dryRun,
      Consumer<Outcome> receiver) {
    PlanTable table = PlanTable.open(spark.sessionState().newHadoopConf(), settings.table().text());
    Map<String, Watch> watches = watches(table, settings);
    try (Publisher publisher = dryRun ? null : Publisher.open(table, settings.lock())) {
      PlanRun run = new PlanRun(publisher, watches);
      Planner.plan(spark, settings.plans(), days, outcome -> receiver.accept(run.settle(outcome)));
    } catch (RuntimeException | Error e) {
      watches.values().forEach(watch -> watch.failed(days.get(days.size() - 1)));
      throw e;
    } finally {
      if (!dryRun) {
        deliver(table, watches);
      }
    }
  }

  /** Delivers the metrics of a run that failed before it had a Spark session. */
  public static void reportFailedStart(
      Configuration hadoop, PlannerSettings settings, LocalDate lastDay) {
    PlanTable table = PlanTable.open(hadoop, settings.table().text());
    Map<String, Watch> watches = watches(table, settings);
    watches.values().forEach(watch -> watch.failed(lastDay));
    deliver(table, watches);
  }

  private static Map<String, Watch> watches(PlanTable table, PlannerSettings settings) {
    Map<String, Watch> watches = new TreeMap<>();
    settings.plans().forEach(plan -> watches.put(plan.name(), new Watch(table, plan)));
    return watches;
  }

  private static void deliver(PlanTable table, Map<String, Watch> watches) {
    Notifier notifier = new Notifier(table);
    watches.values().forEach(watch -> notifier.deliver(watch.work(), Instant.now()));
  }

  private Outcome settle(Outcome decided) {
    Watch watch = Objects.requireNonNull(watches.get(decided.plan().name()));
    Outcome settled = decided instanceof Outcome.Failed ? decided : publish(decided, watch);
    if (settled instanceof Outcome.Failed) {
      watch.failed(settled.date());
    }
    return settled;
  }

  /** A failure here ends only this outcome. Alerts are delivered even if the commit fails. */
  private Outcome publish(Outcome decided, Watch watch) {
    try {
      if (publisher != null && repaired.add(decided.plan().name())) {
        publisher.repair(decided.plan().name());
      }
      Outcome judged = watch.judge(decided);
      return publisher != null && judged instanceof Outcome.Planned planned
          ? new Outcome.Planned(planned.plan(), publisher.publish(planned.version()))
          : judged;
    } catch (RuntimeException e) {
      return new Outcome.Failed(decided.plan(), decided.date(), e);
    }
  }
}
