package dev.hotkeys.alert;

import java.time.LocalDate;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * How one plan is judged.
 *
 * @param warn the user's own level for the unknown share
 * @param error the same
 * @param minRows a smaller day is too small for its shares to mean anything
 * @param since earlier days are no part of any baseline
 */
public record RuleSettings(
    OptionalDouble warn,
    OptionalDouble error,
    long minRows,
    boolean sameWeekday,
    Optional<LocalDate> since,
    Set<Rule> disabled) {

  public RuleSettings {
    disabled = Set.copyOf(disabled);
  }

  boolean hasLevels() {
    return warn.isPresent() || error.isPresent();
  }
}
