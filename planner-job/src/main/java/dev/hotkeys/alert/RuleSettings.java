package dev.hotkeys.alert;

import java.time.LocalDate;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;

/**
 * The settings of one plan's alert rules.
 *
 * @param warn the unknown share at which to warn, if the user set one
 * @param error the same for an error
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

  boolean hasLevels() {
    return warn.isPresent() || error.isPresent();
  }
}
