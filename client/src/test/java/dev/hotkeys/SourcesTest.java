package dev.hotkeys;

import static dev.hotkeys.Oracle.operators;
import static dev.hotkeys.Oracle.rewritten;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.RowDataSourceScanExec;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The mark survives each kind of scan, and only a snapshot is ever read twice. */
class SourcesTest {
  @TempDir Path folder;

  private final SparkSession spark = Sessions.plain();
  private final PlanBuilder plan = PlanBuilder.on("k bigint").dominant().hot(4, "0");
  private final Dataset<Row> events =
      spark.range(0, 200, 1, 2).selectExpr("if(id % 2 = 0, 0, id) k", "id v", "id % 3 day");
  private final Dataset<Row> products = spark.range(100).selectExpr("id p");

  private Dataset<Row> leftJoin(Dataset<Row> input) {
    spark.conf().set("spark.hotkeys.broadcastBytes", "100");
    return rewritten(plan, input, hot -> hot.join(products, expr("k = p"), "left"));
  }

  @ParameterizedTest
  @CsvSource({"parquet, parquet, true", "parquet, '', true", "orc, orc, true", "json, json, false"})
  void partitionedFiles(String format, String firstVersionSources, boolean readTwice) {
    spark.conf().set("spark.sql.sources.useV1SourceList", firstVersionSources);
    events.write().partitionBy("day").format(format).save(folder + "/events");
    Dataset<Row> stored = spark.read().format(format).load(folder + "/events").where("day > 0");
    assertThat(Oracle.strategy(leftJoin(stored)).contains("kept out")).isEqualTo(readTwice);
  }

  @Test
  void partitionedCatalogTable() {
    events.write().partitionBy("day").option("path", folder + "/table").saveAsTable("by_day");
    leftJoin(spark.table("by_day"));
    leftJoin(spark.table("by_day").where("day = 1"));
    spark.sql("drop table by_day");
  }

  @Test
  void bucketedTable() {
    events.write().bucketBy(2, "k").option("path", folder + "/table").saveAsTable("bucketed");
    rewritten(plan, spark.table("bucketed"), hot -> hot.join(products, expr("k = p"), "full"));
    spark.sql("drop table bucketed");
  }

  @Test
  void localRows() {
    List<Row> rows = List.of(RowFactory.create(0L), RowFactory.create(0L), RowFactory.create(700L));
    leftJoin(spark.createDataFrame(rows, StructType.fromDDL("k bigint")));
  }

  @Test
  void databaseTableThatChangesIsReadOnce() throws SQLException {
    String url = "jdbc:h2:mem:changing";
    try (var database = DriverManager.getConnection(url);
        var statement = database.createStatement()) {
      // Each read gives each row another key.
      statement.execute(
          "create view EVENTS as select cast(floor(rand() * 2) as bigint) K, X V"
              + " from system_range(1, 200)");
      spark.conf().set("spark.hotkeys.broadcastBytes", "100");
      Dataset<Row> table = spark.read().jdbc(url, "EVENTS", new Properties());
      Dataset<Row> joined = plan.plan().apply(table).join(products, expr("k = p"), "left");

      assertThat(joined.collectAsList())
          .extracting(row -> row.get(1))
          .hasSize(200)
          .doesNotHaveDuplicates();
      assertThat(Oracle.strategy(joined)).contains("salted");
      assertThat(operators(joined, RowDataSourceScanExec.class)).hasSize(1);
    }
  }

  @Test
  void resultIsWrittenWhole() {
    Dataset<Row> joined = plan.plan().apply(events).join(products, expr("k = p"), "full");
    List<String> log =
        Logs.during(() -> joined.write().partitionBy("day").parquet(folder + "/out"));
    assertThat(log).singleElement().asString().contains("rewrote");
    assertThat(
            Oracle.texts(
                spark.read().parquet(folder + "/out").select("k", "v", "day", "p").collectAsList()))
        .isEqualTo(Oracle.texts(events.join(products, expr("k = p"), "full").collectAsList()));
  }
}
