package dev.hotkeys.lookup;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.schema.PlanVersion;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The outcome of looking a plan up for a job.
 *
 * @param problem why there is no version; empty if there is one
 */
public record Found(String plan, Optional<PlanVersion> version, String problem) {
  private static final Logger LOG = LoggerFactory.getLogger(Found.class);

  public static Found of(PlanVersion version) {
    return new Found(version.plan(), Optional.of(version), "");
  }

  /** Runs a lookup. If it fails, logs why or, under {@code onMissing=fail}, throws. */
  public static Found orPlain(Settings settings, String plan, Supplier<PlanVersion> lookup) {
    boolean strict = settings.enabled() && settings.failOnMissing();
    try {
      return of(lookup.get());
    } catch (HotKeysException e) {
      if (strict) {
        throw e;
      }
      LOG.warn("Running as plain Spark, without hot-key plan {}. {}", plan, e.getMessage());
      return new Found(plan, Optional.empty(), e.problem());
    }
  }

  public static PlanTable table(SparkSession spark, String location) {
    return PlanTable.open(spark.sessionState().newHadoopConf(), location);
  }

  /** The version that {@code spark.hotkeys.date} selects. */
  public static PlanVersion selected(Settings settings, PlanTable table, String plan) {
    return settings
        .date()
        .map(day -> Fallback.forDate(table, plan, day))
        .orElseGet(() -> Fallback.current(table, plan, Instant.now()));
  }
}
