package dev.hotkeys.internal.lookup;

import dev.hotkeys.HotKeysException;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** The {@code spark.hotkeys.*} settings of a session. Each is read when it is needed. */
public record SessionSettings(SQLConf conf) {
  private static final String PREFIX = "spark.hotkeys.";

  public static SessionSettings of(SparkSession spark) {
    return new SessionSettings(spark.sessionState().conf());
  }

  public String table() {
    return text("table")
        .orElseThrow(
            () ->
                HotKeysException.badInput(
                    "No hot-key table is set", "Set " + PREFIX + "table to its path"));
  }

  public Optional<LocalDate> date() {
    try {
      return text("date").map(LocalDate::parse);
    } catch (DateTimeParseException e) {
      throw invalid("date", "a date such as 2026-07-17");
    }
  }

  public boolean enabled() {
    return choice("enabled", "true", "false", true);
  }

  public boolean auto() {
    return choice("auto", "true", "false", false);
  }

  public boolean failOnMissing() {
    return choice("onMissing", "fail", "plain", false);
  }

  /** The most that we broadcast, measured as rows in memory. */
  public long broadcastBytes() {
    return bytes("broadcastBytes", "32m");
  }

  /** The most that one task may hold in a hash table of our choosing. */
  public long hashBuildBytes() {
    return bytes("hashBuildBytes", "64m");
  }

  /** How long automatic mode keeps its list of plans. */
  public long refreshSeconds() {
    try {
      return Long.parseLong(text("refreshSeconds").orElse("60"));
    } catch (NumberFormatException e) {
      throw invalid("refreshSeconds", "a whole number");
    }
  }

  private long bytes(String name, String otherwise) {
    try {
      return JavaUtils.byteStringAsBytes(text(name).orElse(otherwise));
    } catch (NumberFormatException e) {
      throw invalid(name, "a size such as " + otherwise);
    }
  }

  private boolean choice(String name, String yes, String no, boolean otherwise) {
    String value = text(name).orElse(otherwise ? yes : no);
    if (!value.equalsIgnoreCase(yes) && !value.equalsIgnoreCase(no)) {
      throw invalid(name, yes + " or " + no);
    }
    return value.equalsIgnoreCase(yes);
  }

  private Optional<String> text(String name) {
    return Optional.of(conf.getConfString(PREFIX + name, "").strip())
        .filter(value -> !value.isEmpty());
  }

  private HotKeysException invalid(String name, String wanted) {
    return HotKeysException.badInput(
        PREFIX + name + " is '" + text(name).orElse("") + "'", "Set it to " + wanted);
  }
}
