package dev.hotkeys.internal.lookup;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a setting's lower-case text in the spellings of both Spark and HOCON, the language of the
 * planner's configuration. Each method throws {@link IllegalArgumentException} for any other text.
 */
final class SettingValues {
  private static final String NUMBER = "(-?\\d+(?:\\.\\d+)?)\\s*";
  private static final Pattern SIZE =
      Pattern.compile(
          NUMBER + "(?:([kmgtp])(?:i?b?|(?:ilo|ega|iga|era|eta|[ie]bi)bytes?)|b|bytes?)?");
  private static final Pattern TIME =
      Pattern.compile(
          NUMBER + "(ms|milli(?:second)?s?|s|seconds?|m|min|minutes?|h|hours?|d|days?|)");

  private SettingValues() {}

  static boolean flag(String text) {
    return oneOf(
        text,
        Map.of("true", true, "yes", true, "on", true, "false", false, "no", false, "off", false));
  }

  static <T> T oneOf(String text, Map<String, T> choices) {
    return Optional.ofNullable(choices.get(text)).orElseThrow(IllegalArgumentException::new);
  }

  /** Units are powers of 1,024, as in Spark. A negative size, Spark's word for off, gives 0. */
  static long bytes(String text) {
    Matcher size = parse(SIZE, text);
    return scaled(
        size, Math.pow(1024, size.group(2) == null ? 0 : 1 + "kmgtp".indexOf(size.group(2))));
  }

  /** A bare number is seconds. */
  static Duration duration(String text) {
    Matcher time = parse(TIME, text);
    String unit = time.group(2);
    long millis =
        unit.startsWith("ms") || unit.startsWith("milli")
            ? 1
            : oneOf(
                (unit + "s").substring(0, 1),
                Map.of("s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L));
    return Duration.ofMillis(scaled(time, (double) millis));
  }

  private static Matcher parse(Pattern form, String text) {
    return Optional.of(form.matcher(text))
        .filter(Matcher::matches)
        .orElseThrow(IllegalArgumentException::new);
  }

  private static long scaled(Matcher quantity, double unit) {
    return Math.max(0, (long) (Double.parseDouble(quantity.group(1)) * unit));
  }
}
