package dev.hotkeys.verify;

import java.util.function.Supplier;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import scala.Option;

/**
 * Runs an action with rewrites off or on. The client reads that setting when a query is optimized.
 */
enum RewriteMode {
  PLAIN,
  REWRITTEN;

  <T> T run(SparkSession spark, Supplier<T> action) {
    return with(spark, "spark.hotkeys.enabled", String.valueOf(this == REWRITTEN), action);
  }

  /** Changes a setting for the length of an action, and then puts the user's back. */
  static <T> T with(SparkSession spark, String name, String value, Supplier<T> action) {
    RuntimeConfig settings = spark.conf();
    Option<String> before = settings.getAll().get(name);
    settings.set(name, value);
    try {
      return action.get();
    } finally {
      if (before.isDefined()) {
        settings.set(name, before.get());
      } else {
        settings.unset(name);
      }
    }
  }
}
