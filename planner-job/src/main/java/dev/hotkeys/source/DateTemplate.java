package dev.hotkeys.source;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.config.Setting;
import dev.hotkeys.internal.format.DatePlaceholder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Fills in {@code {date}}, as 2026-07-17, and {@code {date:yyyy/MM/dd}}, by its pattern. */
final class DateTemplate {
  private DateTemplate() {}

  static Setting fill(Setting template, LocalDate day) {
    return new Setting(
        DatePlaceholder.replace(template.text(), pattern -> format(template, pattern, day)),
        template.origin());
  }

  private static String format(Setting template, String pattern, LocalDate day) {
    String letters = pattern.replaceAll("'[^']*'", "");
    // Y is the year of the week, which differs only around New Year, and D is the day of the year.
    if ((letters.contains("Y") && !letters.contains("w"))
        || (letters.contains("D") && letters.contains("M"))) {
      throw notADate(template, pattern);
    }
    try {
      return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(day);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw notADate(template, pattern);
    }
  }

  private static HotKeysException notADate(Setting template, String pattern) {
    return template.refuse(
        "'" + pattern + "' is not the pattern of a date",
        "Write it like {date:yyyyMMdd} or {date:yyyy/MM/dd}, with yyyy for the year, MM for the"
            + " month and dd for the day");
  }
}
