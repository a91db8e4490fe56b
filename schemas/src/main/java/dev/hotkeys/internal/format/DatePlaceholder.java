package dev.hotkeys.internal.format;

import dev.hotkeys.schema.Input;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code {date}} and {@code {date:yyyy/MM/dd}}, as in {@link Input#path}. */
public final class DatePlaceholder {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{date(?::([^{}]+))?}");
  private static final String DEFAULT_PATTERN = "yyyy-MM-dd";

  private DatePlaceholder() {}

  public static boolean isIn(String text) {
    return PLACEHOLDER.matcher(text).find();
  }

  /** Replaces each placeholder with what {@code byPattern} makes of its date pattern. */
  public static String replace(String text, UnaryOperator<String> byPattern) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    byPattern.apply(Objects.requireNonNullElse(found.group(1), DEFAULT_PATTERN))));
  }
}
