package dev.hotkeys;

import java.io.File;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;

/** Sessions of one local Spark, in which nothing is broadcast unless a test asks for it. */
final class Sessions {
  private static final SparkSession ROOT =
      SparkSession.builder()
          .config(master())
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.sql.warehouse.dir", "target/warehouse-" + ProcessHandle.current().pid())
          .config("spark.sql.shuffle.partitions", "3")
          .config("spark.sql.autoBroadcastJoinThreshold", "-1")
          .config("spark.hotkeys.broadcastBytes", "0")
          // A fault in generated code or in a rewritten plan must fail, not fall back.
          .config("spark.sql.codegen.fallback", "false")
          .config("spark.sql.planChangeValidation", "true")
          .config("spark.sql.codegen.cache.maxEntries", "2000")
          .config("spark.shuffle.sort.bypassMergeThreshold", "0")
          .config("spark.stage.maxConsecutiveAttempts", "20")
          .getOrCreate();

  private Sessions() {}

  /** A session without our extension. */
  static SparkSession plain() {
    return ROOT.newSession();
  }

  static SparkSession withExtension(Object table) {
    return with(new HotKeysExtension(), table);
  }

  static SparkSession with(
      scala.Function1<SparkSessionExtensions, scala.runtime.BoxedUnit> extension, Object table) {
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    SparkSession.Builder builder = SparkSession.builder();
    builder.withExtensions(extension);
    SparkSession spark = builder.getOrCreate();
    spark.conf().set("spark.hotkeys.table", table.toString());
    return spark;
  }

  /** Whether the profile {@code portable} has put the executor into a JVM without the client. */
  static boolean lackTheJar() {
    return Boolean.getBoolean("executors.lack.jar");
  }

  private static Map<String, Object> master() {
    if (!lackTheJar()) {
      return Map.of("spark.master", "local[2]");
    }
    new File(System.getenv("SPARK_HOME"), "jars").mkdirs();
    return Map.of(
        "spark.master",
        "local-cluster[1,2,1024]",
        "spark.executor.extraJavaOptions",
        "-XX:TieredStopAtLevel=1",
        "spark.executor.extraClassPath",
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.endsWith("/classes") && !entry.contains("hotkeys-schemas"))
            .collect(Collectors.joining(File.pathSeparator)));
  }

  static boolean isSpark3() {
    return ROOT.version().startsWith("3.");
  }
}
