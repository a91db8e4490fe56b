package dev.hotkeys.demo;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;

/** A small nightly job: events, 32% of them for the product UNKNOWN, left-joined to products. */
public record SampleJob(Path folder, long events) {
  public static final LocalDate DAY = LocalDate.of(2026, 7, 17);

  /**
   * A job of terabytes cannot broadcast its partner, and has many tasks that are too large to
   * merge. These settings make a job of megabytes behave the same.
   */
  public static final Map<String, String> SETTINGS =
      new TreeMap<>(
          Map.of(
              "spark.sql.autoBroadcastJoinThreshold",
              "-1",
              "spark.hotkeys.broadcastBytes",
              "0",
              "spark.sql.shuffle.partitions",
              "32",
              "spark.sql.files.minPartitionNum",
              "16",
              "spark.sql.adaptive.coalescePartitions.enabled",
              "false"));

  public long products() {
    return events / 20;
  }

  public String eventsPath() {
    return folder.resolve("events").toString();
  }

  public String productsPath() {
    return folder.resolve("products").toString();
  }

  public void writeData(SparkSession spark) {
    spark
        .range(0, events, 1, 16)
        .selectExpr(
            "id AS event_id",
            "if(pmod(id * 37, 100) < 32, 'UNKNOWN', 'P' || pmod(xxhash64(id), %d)) AS product_id"
                .formatted(products()),
            "pmod(hash(id), 10000) / 100 AS amount",
            "hex(xxhash64(id, 1)) || hex(xxhash64(id, 2)) AS session_id")
        .write()
        .parquet(eventsPath());
    spark
        .range(0, products(), 1, 2)
        .selectExpr("'P' || id AS product_id", "'category ' || id % 50 AS category")
        .write()
        .parquet(productsPath());
  }

  /** The job as a file for {@code verify}. */
  public String sql() {
    String settings =
        SETTINGS.entrySet().stream()
            .map(setting -> "SET %s=%s;\n".formatted(setting.getKey(), setting.getValue()))
            .collect(Collectors.joining());
    return settings
        + view("events", eventsPath())
        + view("products", productsPath())
        + "SELECT * FROM events e LEFT JOIN products p USING (product_id);\n";
  }

  /** The configuration of its plan, named {@code events_by_product}. */
  Map<String, Object> configuration() {
    return Map.of(
        "table",
        folder.resolve("hot_keys").toString(),
        "plans.events_by_product",
        Map.of(
            "source", Map.of("format", "parquet", "path", eventsPath()),
            "key", List.of("product_id"),
            "unknown-values", List.of("UNKNOWN"),
            // About what an ordinary task of this job reads.
            "target-task-bytes", Math.max(1 << 16, 2 * events)));
  }

  private static String view(String name, String path) {
    String literal = path.replace("\\", "\\\\").replace("'", "\\'");
    return "CREATE TEMPORARY VIEW %s USING parquet OPTIONS (path '%s');\n".formatted(name, literal);
  }
}
