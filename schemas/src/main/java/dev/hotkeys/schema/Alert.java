package dev.hotkeys.schema;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A rule that fired.
 *
 * @param message what happened. It holds no key value other than the configured unknown values.
 * @param action what to do next
 * @param value what was measured, in the rule's own unit
 * @param baseline what is usual, or null if the rule has no baseline yet
 * @param keys labels of the keys concerned; kept apart because they are data
 */
public record Alert(
    String rule,
    Level level,
    String message,
    String action,
    double value,
    @Nullable Double baseline,
    List<String> keys) {

  public Alert {
    keys = List.copyOf(keys);
  }

  /** In order of severity. */
  public enum Level {
    WARN,
    ERROR;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
