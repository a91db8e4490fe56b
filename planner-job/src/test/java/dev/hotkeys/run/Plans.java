package dev.hotkeys.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.hotkeys.HotKey;
import dev.hotkeys.config.PlanSettings;
import dev.hotkeys.config.PlannerSettings;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.TestSpark;
import java.time.LocalDate;
import org.apache.spark.sql.SparkSession;

/** Makes unpublished plans from a few lines of configuration. */
public final class Plans {
  public static final LocalDate DAY = LocalDate.of(2026, 7, 17);

  private Plans() {}

  /** The value as a HOCON string. */
  public static String quoted(Object value) {
    return new TextNode(value.toString()).toString();
  }

  /** The setting that makes a query the source. */
  public static String sql(String query) {
    return "source.sql = " + quoted(query);
  }

  public static PlanSettings settings(String... lines) {
    return PlannerSettings.standalone("test", String.join("\n", lines));
  }

  public static DayResult outcome(String... lines) {
    return Planner.plan(TestSpark.shared(), settings(lines), DAY);
  }

  public static PlanVersion plan(String... lines) {
    return plan(TestSpark.shared(), lines);
  }

  public static PlanVersion plan(SparkSession spark, String... lines) {
    return version(Planner.plan(spark, settings(lines), DAY));
  }

  public static PlanVersion version(DayResult outcome) {
    if (outcome instanceof DayResult.Failed failed) {
      throw new AssertionError(failed.cause());
    }
    assertThat(outcome).isInstanceOf(DayResult.Planned.class);
    return ((DayResult.Planned) outcome).version();
  }

  /** The message of a plan that is refused as bad input. */
  public static String refusal(String... lines) {
    DayResult outcome = outcome(lines);
    assertThat(outcome).isInstanceOf(DayResult.Failed.class);
    Exception cause = ((DayResult.Failed) outcome).cause();
    assertThat(cause)
        .matches(e -> e instanceof dev.hotkeys.HotKeysException known && known.isBadInput());
    return cause.getMessage();
  }

  public static HotKey key(PlanVersion version, String label) {
    return version.keys().stream()
        .filter(key -> key.label().equals(label))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No " + label + " in " + version.keys()));
  }
}
