package dev.hotkeys.source;

import dev.hotkeys.config.SourceSettings;
import dev.hotkeys.lookup.Secrets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The secrets in one source's settings. Drivers repeat them in errors, with no name beside them.
 */
final class SourceSecrets {
  private static final Pattern SQL_TEXT =
      Pattern.compile("(?s)(`[^`]*+`)|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"");

  /** A shorter text in a query is no password, and would be found all over a message. */
  private static final int MIN_TEXT_LENGTH = 6;

  private final List<String> values = new ArrayList<>();

  SourceSecrets(SourceSettings settings) {
    values.addAll(Secrets.find(settings.location().text()));
    if (settings.kind() == SourceSettings.Kind.SQL) {
      SQL_TEXT
          .matcher(settings.location().text())
          .results()
          .filter(found -> found.group(1) == null)
          .map(found -> found.group().substring(1, found.group().length() - 1))
          .filter(text -> text.length() >= MIN_TEXT_LENGTH)
          .forEach(values::add);
    }
    settings.filter().ifPresent(filter -> values.addAll(Secrets.find(filter.text())));
    settings
        .options()
        .forEach(
            (name, value) ->
                values.addAll(Secrets.isSecret(name) ? List.of(value) : Secrets.find(value)));
    values.removeIf(String::isEmpty);
    values.sort(Comparator.comparing(String::length).reversed());
  }

  /** A query without its quoted texts, since any of them may be a function's password. */
  static String withoutTexts(String sql) {
    return SQL_TEXT.matcher(sql).replaceAll(found -> found.group(1) == null ? "'***'" : "$1");
  }

  /** A filter's texts say what was planned, so they stay unless one may be a cipher's key. */
  static String shownFilter(String sql) {
    return sql.toLowerCase(Locale.ROOT).contains("crypt") ? withoutTexts(sql) : sql;
  }

  String redact(String text) {
    String clean = text;
    for (String value : values) {
      clean = clean.replaceAll("(?i)" + Pattern.quote(value), "***");
    }
    return Secrets.redact(clean);
  }

  /** A copy of the chain of causes that may be printed or logged. */
  Throwable redact(Throwable thrown) {
    Throwable copy = null;
    List<Throwable> chain = ExceptionUtils.getThrowableList(thrown);
    for (int i = chain.size() - 1; i >= 0; i--) {
      copy = new Exception(redact(chain.get(i).toString()), copy);
      copy.setStackTrace(chain.get(i).getStackTrace());
    }
    return copy == null ? thrown : copy;
  }
}
