package dev.hotkeys.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hotkeys.Decision;
import dev.hotkeys.HotKeys;
import dev.hotkeys.cli.Main;
import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.PlannerProcess;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.package$;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table of each format is planned by its name and by its path, and joined by the other. */
@Tag("slow")
class TableFormatsIT {
  private static final String EXTENSION = "dev.hotkeys.HotKeysExtension";

  @TempDir Path folder;

  @Test
  void parquet() throws IOException {
    assertSameData(process(EXTENSION), "parquet", "default");
  }

  @Test
  void delta() throws IOException {
    assumeSpark40();
    PlannerProcess delta =
        process(EXTENSION + ",io.delta.sql.DeltaSparkSessionExtension")
            .jars("delta")
            .options(
                "-Dspark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
                "-Dspark.databricks.delta.snapshotPartitions=1");
    assertSameData(delta, "delta", "default");
  }

  @Test
  void hudi() throws IOException {
    // Hudi's session extension needs Hive's jars, so Spark's own catalog registers the table.
    PlannerProcess hudi =
        process(EXTENSION)
            .jars("hudi")
            .options("-Dspark.serializer=org.apache.spark.serializer.KryoSerializer");
    assertSameData(hudi, "hudi", "default");
  }

  @Test
  void iceberg() throws IOException {
    assertSameData(icebergCatalog("hadoop"), "iceberg", "lake.db");
  }

  @Test
  void anIcebergTableThatOnlyItsCatalogCanOpenIsRefusedByPath() throws IOException {
    PlannerProcess iceberg =
        icebergCatalog("jdbc")
            .classes(org.h2.Driver.class)
            .options("-Dspark.sql.catalog.lake.uri=jdbc:h2:mem:lake;DATABASE_TO_LOWER=TRUE");

    Cli run = run(iceberg, "iceberg", "lake.db");

    assertThat(results(run)).containsExactly("by_name: status 0", "by_path: status 2");
    assertThat(run.err()).contains("name it with table");
    assertThat(show("by_name").json().get("total_rows").asLong()).isEqualTo(1000);
  }

  private void assertSameData(PlannerProcess process, String format, String namespace)
      throws IOException {
    Cli run = run(process, format, namespace);

    assertThat(results(run))
        .as(run.err())
        .containsExactly(
            "by_name: status 0",
            "by_path: status 0",
            "by_name: the path is rewritten true, rows 1000, another table false",
            "by_path: the name is rewritten true, rows 1000, another table false");
    for (String plan : List.of("by_name", "by_path")) {
      assertThat(show(plan).json().get("total_rows").asLong()).as(plan).isEqualTo(1000);
    }
    assertThat(show("by_name").json().at("/input/table").asText()).endsWith(namespace + ".events");
    assertThat(show("by_name").json().at("/input/location").asText()).endsWith("/db/events");
  }

  private Cli run(PlannerProcess process, String format, String namespace) throws IOException {
    for (String plan : List.of("by_name", "by_path")) {
      Files.writeString(
          folder.resolve(plan + ".conf"),
          "hotkeys { table = %1$s, plans.%1$s { key = k, thresholds.rows = 100, target-task-rows = 50, %2$s } }"
              .formatted(
                  plan,
                  plan.equals("by_name")
                      ? "source.table = " + namespace + ".events"
                      : "source.path = db/events"));
    }
    Cli run = process.run(format, namespace, folder);
    assertThat(run.status()).as(run.err()).isZero();
    return run;
  }

  /** Hudi's agents print to standard output too. */
  private static List<String> results(Cli run) {
    return run.out().lines().filter(line -> line.startsWith("by_")).toList();
  }

  private Cli show(String plan) {
    return Cli.onPlan("show", folder.resolve(plan), plan, "--json");
  }

  private PlannerProcess icebergCatalog(String type) {
    assumeSpark40();
    return process(EXTENSION)
        .jars("iceberg")
        .options(
            "-Dspark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
            "-Dspark.sql.catalog.lake.type=" + type,
            "-Dspark.sql.catalog.lake.warehouse=" + folder);
  }

  private PlannerProcess process(String extensions) {
    return new PlannerProcess()
        .mainClass(PlanAndJoin.class)
        .directory(folder)
        .options(
            "-Dspark.master=local[2]",
            "-Dspark.driver.host=127.0.0.1",
            "-Dspark.ui.enabled=false",
            "-Dspark.sql.shuffle.partitions=2",
            "-Dspark.sql.autoBroadcastJoinThreshold=-1",
            "-Dspark.sql.extensions=" + extensions);
  }

  private static void assumeSpark40() {
    assumeTrue(package$.MODULE$.SPARK_VERSION().startsWith("4.0"), "The jars are for Spark 4.0");
  }

  static final class PlanAndJoin {
    private PlanAndJoin() {}

    public static void main(String[] arguments) throws IOException {
      String format = arguments[0];
      String name = arguments[1] + ".events";
      String path = arguments[2] + "/db/events";
      try (SparkSession spark = SparkSession.builder().getOrCreate()) {
        create(spark, format, name, path);
        create(spark, format, name + "_other", path + "_other");

        PrintWriter log = new PrintWriter(System.err, true, UTF_8);
        int failures = 0;
        for (String plan : List.of("by_name", "by_path")) {
          int status = Main.run(log, log, "plan", "--conf", plan + ".conf");
          System.out.println(plan + ": status " + status);
          failures += status;
        }
        if (failures == 0) {
          spark.conf().set("spark.hotkeys.auto", true);
          join("by_name", "the path", spark.read().format(format).load(path), name);
          join("by_path", "the name", spark.table(name), name);
        }
      }
    }

    private static void create(SparkSession spark, String format, String name, String path) {
      String rows = "SELECT id, if(id < 320, 'hot', string(id)) k, 'a' p FROM range(0, 1000, 1, 1)";
      if (format.equals("hudi")) {
        spark
            .sql(rows)
            .write()
            .format(format)
            .option("hoodie.table.name", new File(path).getName())
            .option("hoodie.datasource.write.operation", "bulk_insert")
            .option("hoodie.datasource.write.partitionpath.field", "p")
            .option("hoodie.metadata.enable", false)
            .option("hoodie.embed.timeline.server", false)
            .save(path);
        spark.sql("CREATE TABLE %s USING hudi LOCATION '%s'".formatted(name, path));
        return;
      }
      // An Iceberg catalog picks the same folder itself, and records it with no scheme.
      String location = format.equals("iceberg") ? "" : "LOCATION '" + path + "'";
      spark.sql(
          "CREATE TABLE %s USING %s PARTITIONED BY (p) %s AS %s"
              .formatted(name, format, location, rows));
      // Delta and Iceberg keep the replaced rows in the table's files.
      spark.sql("INSERT OVERWRITE " + name + " " + rows);
    }

    private static void join(String plan, String label, Dataset<Row> events, String name) {
      SparkSession spark = events.sparkSession();
      spark.conf().set("spark.hotkeys.table", plan);
      Dataset<Row> partner = spark.sql("SELECT if(id = 0, 'hot', string(id)) k FROM range(9)");
      Dataset<Row> joined = events.join(partner, "k", "left");
      Dataset<Row> other = spark.table(name + "_other").join(partner, "k", "left");
      System.out.printf(
          "%s: %s is rewritten %s, rows %s, another table %s%n",
          plan, label, isRewritten(joined), joined.collectAsList().size(), isRewritten(other));
    }

    private static boolean isRewritten(Dataset<Row> query) {
      return HotKeys.explain(query).stream().anyMatch(Decision::rewritten);
    }
  }
}
