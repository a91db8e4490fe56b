package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Fills in {@code {date}}, as 2026-07-17, and {@code {date:yyyy/MM/dd}}, by its pattern. */
final class DateTemplate {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{date(?::([^{}]+))?}");

  private DateTemplate() {}

  static boolean isIn(String text) {
    return PLACEHOLDER.matcher(text).find();
  }

  static Setting fill(Setting template, LocalDate day) {
    String filled =
        PLACEHOLDER
            .matcher(template.text())
            .replaceAll(found -> Matcher.quoteReplacement(format(template, found.group(1), day)));
    return new Setting(filled, template.origin());
  }

  private static String format(Setting template, @Nullable String pattern, LocalDate day) {
    try {
      return pattern == null
          ? day.toString()
          : DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(day);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw template.refuse(
          "'" + pattern + "' is not the pattern of a date",
          "Write it like {date:yyyyMMdd} or {date:yyyy/MM/dd}, with MM for the month");
    }
  }
}
