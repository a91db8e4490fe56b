package dev.hotkeys;

import static dev.hotkeys.Oracle.rewritten;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The salt survives the loss of map outputs, and still spreads rows that are all alike. */
class RetriesTest {
  private static final AtomicInteger READS = new AtomicInteger();

  private final SparkSession spark = Sessions.plain();
  private final PlanBuilder plan = PlanBuilder.on("k bigint").hot(8, "0");
  private final Dataset<Row> products = spark.range(3).selectExpr("id p");

  @ParameterizedTest
  @ValueSource(strings = {"left", "full"})
  void mapOutputIsRecomputedInAnotherOrder(String type) {
    assertSurvivesLoss(inNewOrderEachTime(), hot -> hot.join(products, expr("k = p"), type));
  }

  @Test
  void recomputedRowsDifferInAnUnstableColumn() {
    Dataset<Row> numbered =
        inNewOrderEachTime().withColumn("n", expr("monotonically_increasing_id()"));
    assertSurvivesLoss(
        numbered,
        hot -> hot.join(products, expr("k = p and n >= p"), "left").select("k", "v", "p"));
  }

  @Test
  void orderedInputIsDealtTheSameWayAgain() {
    Dataset<Row> rows = spark.range(0, 400, 1, 4).selectExpr("id div 390 k", "id v");
    assertSurvivesLoss(rows, hot -> hot.join(products, expr("k = p"), "full"));
  }

  @Test
  void saltColumnSurvivesToo() {
    Dataset<Row> rows = inNewOrderEachTime();
    Dataset<Row> spread = rows.repartition(8, col("k"), plan.plan().saltColumn(rows, col("k")));
    assertThat(Oracle.texts(collectLosingMapOutputs(spread)))
        .isEqualTo(Oracle.texts(rows.collectAsList()));
  }

  @Test
  void identicalRowsAreSpreadEvenly() {
    Dataset<Row> alike = spark.range(0, 800, 1, 1).selectExpr("id div 800 k", "'same' note");
    for (Dataset<Row> rows : List.of(alike, alike.select("k").repartition(1))) {
      Dataset<Row> joined = rewritten(plan, rows, hot -> hot.join(products, expr("k = p"), "left"));
      assertThat(Oracle.rowsPerTask(joined)).hasSize(8).containsOnly(100);
    }
  }

  @Test
  void identicalRowsInNoSetOrderAreSpreadByTheirPartition() {
    Dataset<Row> alike =
        spark.range(0, 800, 1, 1).selectExpr("id div 800 k", "id div 800 note").repartition(8);
    Dataset<Row> joined = rewritten(plan, alike, hot -> hot.join(products, expr("k = p"), "left"));
    assertThat(Oracle.rowsPerTask(joined)).hasSize(8).containsOnly(100);
  }

  private void assertSurvivesLoss(Dataset<Row> rows, UnaryOperator<Dataset<Row>> query) {
    Dataset<Row> joined = query.apply(plan.plan().apply(rows));
    assertThat(HotKeys.explain(joined)).singleElement().matches(Decision::rewritten);
    assertThat(Oracle.texts(collectLosingMapOutputs(joined)))
        .isEqualTo(Oracle.texts(query.apply(rows).collectAsList()));
  }

  /** Runs half of the last stage, loses every map output, and runs the other half. */
  private static List<Row> collectLosingMapOutputs(Dataset<Row> query) {
    JavaRDD<Row> result = query.javaRDD();
    int tasks = result.getNumPartitions();
    assertThat(tasks).isGreaterThanOrEqualTo(8);
    List<Row> rows = new ArrayList<>();
    for (int half = 0; half < 2; half++) {
      int[] partitions = IntStream.range(half * tasks / 2, (half + 1) * tasks / 2).toArray();
      List.of(result.collectPartitions(partitions)).forEach(rows::addAll);
      var tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
      tracker.removeOutputsOnExecutor(SparkEnv.get().executorId());
    }
    return rows;
  }

  private Dataset<Row> inNewOrderEachTime() {
    JavaRDD<Row> rows =
        spark
            .range(0, 400, 1, 4)
            .javaRDD()
            .mapPartitions(
                ids -> {
                  List<Row> shuffled = new ArrayList<>();
                  ids.forEachRemaining(id -> shuffled.add(RowFactory.create(id / 390, id)));
                  Collections.shuffle(shuffled, new Random(READS.incrementAndGet()));
                  return shuffled.iterator();
                });
    return spark.createDataFrame(rows, StructType.fromDDL("k bigint, v bigint"));
  }
}
