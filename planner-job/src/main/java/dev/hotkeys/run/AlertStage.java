package dev.hotkeys.run;

import dev.hotkeys.alert.DayAlerts;
import dev.hotkeys.alert.Rules;
import dev.hotkeys.config.PlanSettings;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.notify.AlertSettings;
import dev.hotkeys.notify.Notifier;
import dev.hotkeys.schema.Alert;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the alert rules to one plan's days in a run, and collects the results for the notifier.
 */
final class AlertStage {
  private static final Logger LOG = LoggerFactory.getLogger(AlertStage.class);

  private final String plan;
  private final AlertSettings settings;
  private final List<DayAlerts> days = new ArrayList<>();
  private final List<LocalDate> failures = new ArrayList<>();

  /** Null until the first day is judged, so that it is listed after the table's repair. */
  private @Nullable PastDays past;

  /** Refuses bad alert settings. */
  AlertStage(PlanSettings plan) {
    this.plan = plan.name();
    this.settings = AlertSettings.of(plan);
  }

  /** Returns the result with the alerts of every rule added. */
  DayResult addAlerts(DayResult decided, PlanTable table) {
    if (past == null) {
      past = new PastDays(table, plan);
    }
    Rules rules = new Rules(settings.rules(), past);
    if (decided instanceof DayResult.Planned planned) {
      var version = planned.version().withAlerts(keep(rules.judge(planned.version())));
      past.add(version);
      return new DayResult.Planned(decided.settings(), version);
    }
    return new DayResult.Empty(
        decided.settings(),
        decided.date(),
        keep(rules.judgeEmpty(decided.date(), decided.alerts())));
  }

  void failed(LocalDate date) {
    failures.add(date);
  }

  Notifier.RunSummary summary() {
    return new Notifier.RunSummary(plan, settings, days, failures);
  }

  private List<Alert> keep(DayAlerts day) {
    days.add(day);
    for (Alert alert : day.alerts()) {
      if (alert.level() == Alert.Level.ERROR) {
        LOG.error("Alert {}: {}. {}.", alert.rule(), alert.message(), alert.action());
      } else {
        LOG.warn("Alert {}: {}. {}.", alert.rule(), alert.message(), alert.action());
      }
    }
    return day.alerts();
  }
}
