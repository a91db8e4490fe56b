package dev.hotkeys.run;

import dev.hotkeys.config.PlannerSettings;
import dev.hotkeys.lookup.PlanTable;
import dev.hotkeys.publish.Publisher;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One run of the planner: every outcome passes through {@link #settle}, in order of date. */
public final class PlanRun {
  /** Null in a dry run. */
  private final @Nullable Publisher publisher;

  private final Set<String> repaired = new HashSet<>();

  private PlanRun(@Nullable Publisher publisher) {
    this.publisher = publisher;
  }

  /** Plans and publishes the days, and hands each outcome to the receiver once it is final. */
  public static void run(
      SparkSession spark,
      PlannerSettings settings,
      List<LocalDate> days,
      boolean dryRun,
      Consumer<Outcome> receiver) {
    PlanTable table = PlanTable.open(spark.sessionState().newHadoopConf(), settings.table().text());
    try (Publisher publisher = dryRun ? null : Publisher.open(table, settings.lock())) {
      PlanRun run = new PlanRun(publisher);
      Planner.plan(spark, settings.plans(), days, outcome -> receiver.accept(run.settle(outcome)));
    }
  }

  /** Takes an outcome from decided to published. A failure here ends only this outcome. */
  private Outcome settle(Outcome decided) {
    if (publisher == null || decided instanceof Outcome.Failed) {
      return decided;
    }
    try {
      if (repaired.add(decided.plan().name())) {
        publisher.repair(decided.plan().name());
      }
      return decided instanceof Outcome.Planned planned
          ? new Outcome.Planned(planned.plan(), publisher.publish(planned.version()))
          : decided;
    } catch (RuntimeException e) {
      return new Outcome.Failed(decided.plan(), decided.date(), e);
    }
  }
}
