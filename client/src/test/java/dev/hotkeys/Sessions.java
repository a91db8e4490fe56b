package dev.hotkeys;

import org.apache.spark.sql.SparkSession;

/** Sessions of one local Spark, in which nothing is broadcast unless a test asks for it. */
final class Sessions {
  private static final SparkSession ROOT =
      SparkSession.builder()
          .master("local[2]")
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
          .getOrCreate();

  private Sessions() {}

  /** A session without our extension. */
  static SparkSession plain() {
    return ROOT.newSession();
  }

  static SparkSession withExtension(Object table) {
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    SparkSession.Builder builder = SparkSession.builder();
    builder.withExtensions(new HotKeysExtension());
    SparkSession spark = builder.getOrCreate();
    spark.conf().set("spark.hotkeys.table", table.toString());
    return spark;
  }

  static boolean isSpark3() {
    return ROOT.version().startsWith("3.");
  }
}
