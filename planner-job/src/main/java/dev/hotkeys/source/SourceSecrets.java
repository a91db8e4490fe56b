package dev.hotkeys.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotkeys.config.SourceSettings;
import dev.hotkeys.internal.lookup.Secrets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The secrets in the settings of sources. Drivers repeat them in errors, with no name beside them.
 *
 * @param values longest first, so that none is cut short by one that it contains
 */
record SourceSecrets(List<String> values) {
  /** A DATE, TIMESTAMP or INTERVAL literal, or a date placeholder with at most a time after it. */
  private static final String DATE =
      "\\b(?i:date|timestamp\\w{0,4}|interval)\\s*+(?:'[\\d :.T+-]*+'|\"[\\d :.T+-]*+\")"
          + "|['\"]\\{date(?::[^{}'\"]++)?}(?:[ T]\\d\\d:[\\d:.]++)?['\"]";

  /** Matches a quoted name or a date, which stay; a comment; a raw string; or any other string. */
  private static final Pattern SQL_QUOTE =
      Pattern.compile(
          "(?s)(`[^`]*+`|"
              + DATE
              + ")|(--[^\\r\\n]*+|/\\*.*?\\*/)"
              + "|(?:\\b[rR])('[^']*+'|\"[^\"]*+\")"
              + "|('(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")");

  /** A shorter text in a query is no password, and would be found all over a message. */
  private static final int MIN_TEXT_LENGTH = 6;

  SourceSecrets {
    values =
        values.stream()
            .filter(value -> !value.isEmpty())
            .distinct()
            .sorted(Comparator.comparing(String::length).reversed())
            .toList();
  }

  static SourceSecrets of(SourceSettings settings) {
    List<String> values = new ArrayList<>(Secrets.find(settings.location().text()));
    if (settings.kind() == SourceSettings.Kind.SQL) {
      SQL_QUOTE
          .matcher(settings.location().text())
          .results()
          .map(found -> found.group(3) == null ? found.group(4) : found.group(3))
          .filter(Objects::nonNull)
          .map(quoted -> quoted.substring(1, quoted.length() - 1))
          .filter(text -> text.length() >= MIN_TEXT_LENGTH)
          .forEach(
              text -> {
                values.add(text);
                // As Spark prints it once it has become the bytes of a cipher's key.
                values.add(HexFormat.of().formatHex(text.getBytes(UTF_8)));
              });
    }
    settings.filter().ifPresent(filter -> values.addAll(Secrets.find(filter.text())));
    settings
        .options()
        .forEach(
            (name, value) ->
                values.addAll(Secrets.isSecret(name) ? List.of(value) : Secrets.find(value)));
    return new SourceSecrets(values);
  }

  /** A query without its comments and texts, since any of them may hold a function's password. */
  static String withoutTexts(String sql) {
    return SQL_QUOTE
        .matcher(sql)
        .replaceAll(
            found -> found.group(1) != null ? "$1" : found.group(2) != null ? " " : "'***'");
  }

  SourceSecrets and(SourceSecrets others) {
    List<String> all = new ArrayList<>(values);
    all.addAll(others.values);
    return new SourceSecrets(all);
  }

  String redact(String text) {
    String clean = text;
    for (String value : values) {
      clean = StringUtils.replaceIgnoreCase(clean, value, "***");
    }
    return Secrets.redact(clean);
  }

  /** The exception if it may be printed or logged, and else a copy of its chain that may. */
  Throwable redact(Throwable thrown) {
    String trace = ExceptionUtils.getStackTrace(thrown);
    if (redact(trace).equals(trace)) {
      return thrown;
    }
    Throwable copy = null;
    List<Throwable> chain = ExceptionUtils.getThrowableList(thrown);
    for (int i = chain.size() - 1; i >= 0; i--) {
      copy = new Exception(redact(chain.get(i).toString()), copy);
      copy.setStackTrace(chain.get(i).getStackTrace());
    }
    return Objects.requireNonNull(copy);
  }

  @Override
  public String toString() {
    return values.size() + " secrets";
  }
}
