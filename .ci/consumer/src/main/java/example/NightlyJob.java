package example;

import dev.hotkeys.Decision;
import dev.hotkeys.HotKeyPlan;
import dev.hotkeys.HotKeys;
import java.time.LocalDate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The README's job. With the argument {@code input}, it only writes what the planner reads. */
public final class NightlyJob {
  private NightlyJob() {}

  public static void main(String[] arguments) {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.autoBroadcastJoinThreshold", "-1")
            .getOrCreate();
    if (arguments.length > 0) {
      String key = "if(id % 3 = 0, 'UNKNOWN', string(id)) product_id";
      spark.range(15_000_000).selectExpr(key).write().parquet("data/events");
      spark.range(1000).selectExpr("string(id) product_id").write().parquet("data/products");
    } else {
      join(spark, LocalDate.of(2026, 7, 17));
    }
    spark.stop();
  }

  private static void join(SparkSession spark, LocalDate date) {
    Dataset<Row> events = spark.read().parquet("data/events");
    Dataset<Row> products = spark.read().parquet("data/products");

    HotKeyPlan plan = HotKeys.open(spark, "warehouse/hot_keys").plan("events_by_product", date);
    Dataset<Row> joined = plan.apply(events).join(products, "product_id", "left");

    long unknown = plan.lookup("UNKNOWN").orElseThrow().rows();
    Decision decision = HotKeys.explain(joined).get(0);
    if (unknown != 5_000_000 || !decision.rewritten() || joined.count() != 15_000_000) {
      throw new AssertionError(unknown + " unknown rows; " + decision);
    }
    System.out.println(decision);
  }
}
