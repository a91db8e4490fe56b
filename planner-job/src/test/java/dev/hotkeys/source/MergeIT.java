package dev.hotkeys.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.PlannerProcess;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A hint in the source of a MERGE, on real Iceberg. */
@Tag("slow")
class MergeIT {
  @TempDir Path folder;

  @Test
  void icebergTableEndsUpAsWithoutTheHint() {
    assumeTrue(
        org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("4.0"),
        "The jar is for Spark 4.0");
    Cli run =
        new PlannerProcess()
            .mainClass(Merges.class)
            .jars("iceberg")
            .directory(folder)
            .options(
                "-Dspark.master=local[2]",
                "-Dspark.driver.host=127.0.0.1",
                "-Dspark.ui.enabled=false",
                "-Dspark.sql.shuffle.partitions=2",
                "-Dspark.sql.autoBroadcastJoinThreshold=-1",
                "-Dspark.sql.extensions=dev.hotkeys.HotKeysExtension",
                "-Dspark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
                "-Dspark.sql.catalog.lake.type=hadoop",
                "-Dspark.sql.catalog.lake.warehouse=" + folder)
            .run();

    assertThat(run.out().lines())
        .as(run.err())
        .containsExactly("enabled true: equal true", "enabled false: equal true");
  }

  static final class Merges {
    private Merges() {}

    public static void main(String[] arguments) throws IOException {
      try (SparkSession spark = SparkSession.builder().getOrCreate()) {
        spark
            .sql("SELECT if(id < 300, null, id) k, id v FROM range(0, 600, 1, 2)")
            .write()
            .parquet("updates");
        spark.read().parquet("updates").createOrReplaceTempView("updates");
        Files.writeString(
            Path.of("plan.conf"),
            "hotkeys { table = plans, plans.updates { key = k, source.path = updates, thresholds.rows = 100, target-task-rows = 50 } }");
        PrintWriter log =
            new PrintWriter(System.err, true, java.nio.charset.StandardCharsets.UTF_8);
        dev.hotkeys.cli.Main.run(log, log, "plan", "--conf", "plan.conf");
        spark.conf().set("spark.hotkeys.table", "plans");
        spark.conf().set("spark.hotkeys.onMissing", "fail");

        List<Row> plain = merged(spark, "");
        for (boolean enabled : List.of(true, false)) {
          spark.conf().set("spark.hotkeys.enabled", enabled);
          System.out.println(
              "enabled "
                  + enabled
                  + ": equal "
                  + merged(spark, "/*+ HOT_KEYS(x, 'updates') */").equals(plain));
        }
      }
    }

    private static List<Row> merged(SparkSession spark, String hint) {
      spark.sql(
          "CREATE OR REPLACE TABLE lake.db.t USING iceberg AS SELECT id k, -id v FROM range(0, 400, 1, 2)");
      spark.sql(
          "MERGE INTO lake.db.t t USING (SELECT "
              + hint
              + " * FROM updates x) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
      return spark.sql("SELECT * FROM lake.db.t ORDER BY k, v").collectAsList();
    }
  }
}
