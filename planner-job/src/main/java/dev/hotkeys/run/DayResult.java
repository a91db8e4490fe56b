package dev.hotkeys.run;

import dev.hotkeys.config.PlanSettings;
import dev.hotkeys.schema.Alert;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.source.SourceSecrets;
import java.time.LocalDate;
import java.util.List;

/** The result of planning one plan for one day. */
public sealed interface DayResult {
  PlanSettings settings();

  LocalDate date();

  List<Alert> alerts();

  /** The day has a version. Its number is empty until it is published. */
  record Planned(PlanSettings settings, PlanVersion version) implements DayResult {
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
  record Empty(PlanSettings settings, LocalDate date, List<Alert> alerts) implements DayResult {

    static Empty of(PlanSettings settings, LocalDate date) {
      String selectors =
          settings.side().source().dateColumn().isPresent()
              ? "that date-column holds dates such as " + date
              : "that the source is the right one";
      Alert alert =
          new Alert(
              "empty-input",
              Alert.Level.ERROR,
              "Plan %s has no rows for %s, so nothing was published"
                  .formatted(settings.name(), date),
              "Check that the day's data has arrived, and " + selectors,
              0,
              null,
              List.of());
      return new Empty(settings, date, List.of(alert));
    }
  }

  /**
   * The plan could not be made or published. A plan that fails its check has one such result for
   * the whole range.
   */
  record Failed(PlanSettings settings, LocalDate date, Exception cause) implements DayResult {
    public Failed {
      cause = SourceSecrets.inCalls(settings).redactFailure(cause);
    }

    @Override
    public List<Alert> alerts() {
      return List.of();
    }
  }
}
