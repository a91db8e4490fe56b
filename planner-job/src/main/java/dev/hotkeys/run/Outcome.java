package dev.hotkeys.run;

import dev.hotkeys.config.PlanSettings;
import dev.hotkeys.schema.Alert;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.source.SourceSecrets;
import java.time.LocalDate;
import java.util.List;

/** What became of one plan on one day. */
public sealed interface Outcome {
  PlanSettings plan();

  LocalDate date();

  List<Alert> alerts();

  /** The day has a version. Its number is empty until it is published. */
  record Planned(PlanSettings plan, PlanVersion version) implements Outcome {
    @Override
    public LocalDate date() {
      return version.date();
    }

    @Override
    public List<Alert> alerts() {
      return version.alerts();
    }
  }

  /** The day has no rows, so it gets no version and the last good one stays in use. */
  record Empty(PlanSettings plan, LocalDate date, List<Alert> alerts) implements Outcome {
    public Empty {
      alerts = List.copyOf(alerts);
    }

    static Empty of(PlanSettings plan, LocalDate date) {
      String selectors =
          plan.side().source().dateColumn().isPresent()
              ? "that date-column holds dates such as " + date
              : "that the source is the right one";
      Alert alert =
          new Alert(
              "empty-input",
              Alert.Level.ERROR,
              "Plan %s has no rows for %s, so nothing was published".formatted(plan.name(), date),
              "Check that the day's data has arrived, and " + selectors,
              0,
              null,
              List.of());
      return new Empty(plan, date, List.of(alert));
    }
  }

  /** The plan could not be made or published. One that fails its check has a single outcome. */
  record Failed(PlanSettings plan, LocalDate date, Exception cause) implements Outcome {
    public Failed {
      cause = SourceSecrets.inCalls(plan).redactFailure(cause);
    }

    @Override
    public List<Alert> alerts() {
      return List.of();
    }
  }
}
