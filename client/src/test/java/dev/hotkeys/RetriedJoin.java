package dev.hotkeys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.LostOutputs.Loss;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;

/**
 * Joins two {@link ChangingInput}s under a plan, loses map outputs, and compares with plain Spark.
 */
final class RetriedJoin {
  static final String COMPARES_ATTEMPTS =
      "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch";

  /** Key 1 has fewer rows than salts, and key 2 has partners alone. */
  static final PlanBuilder PLAN =
      PlanBuilder.on("k bigint").hot(8, "0").hot(3, "1").hot(2, "2").hotNull(3);

  private static final String EVENTS =
      stored(
          "events",
          240,
          4,
          "case when id % 2 = 0 then 0 when id = 1 then 1 when id % 9 = 0 then null else 3 + id % 11 end");
  private static final String PRODUCTS = stored("products", 24, 2, "nullif(id % 12, 11)");

  private RetriedJoin() {}

  /** A session in which every partition is a task, so that a loss falls between a key's salts. */
  static SparkSession session(String level, boolean comparesAttempts) {
    SparkSession spark = Sessions.plain();
    spark.conf().set("spark.hotkeys.level", level);
    spark.conf().set("spark.sql.shuffle.partitions", 8);
    spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);
    spark.conf().set("spark.sql.files.minPartitionNum", 4);
    spark.conf().set(COMPARES_ATTEMPTS, comparesAttempts);
    return spark;
  }

  static Dataset<Row> events(SparkSession spark) {
    return spark.read().schema("k bigint, v bigint").parquet(EVENTS);
  }

  static Dataset<Row> products(SparkSession spark) {
    return spark.read().schema("k bigint, v bigint").parquet(PRODUCTS);
  }

  /** Returns the decision. {@code join} gets the hot side, and a partner of {@code p, w, id}. */
  static String check(
      SparkSession spark,
      ChangingInput hot,
      ChangingInput partner,
      BinaryOperator<Dataset<Row>> join,
      Loss loss) {
    Dataset<Row> joined =
        join.apply(
            PLAN.plan().apply(hot.over(events(spark))),
            partner.over(products(spark)).toDF("p", "w", "id"));
    String decision = Oracle.strategy(joined);
    assertThat(HotKeys.explain(joined)).as(decision).singleElement().matches(Decision::rewritten);
    List<Row> rows;
    try {
      rows = LostOutputs.collect(joined, loss);
    } finally {
      spark.catalog().clearCache();
    }

    Dataset<Row> plain = join.apply(events(spark), products(spark).toDF("p", "w").hint("merge"));
    List<Row> withoutIds =
        rows.stream()
            .map(row -> RowFactory.create(Stream.of(plain.columns()).map(row::getAs).toArray()))
            .toList();
    assertThat(Oracle.texts(withoutIds))
        .as(decision)
        .isEqualTo(Oracle.texts(plain.collectAsList()));
    if (List.of(joined.columns()).contains("id")) {
      Map<Object, Set<Object>> idsOfEachPartner =
          rows.stream()
              .filter(row -> row.getAs("w") != null)
              .collect(
                  Collectors.groupingBy(
                      row -> row.getAs("w"),
                      Collectors.mapping(row -> row.getAs("id"), Collectors.toSet())));
      assertThat(idsOfEachPartner.values()).as(decision).allMatch(ids -> ids.size() == 1);
    }
    return decision;
  }

  private static String stored(String name, int rows, int files, String key) {
    String folder = "target/retried-" + ProcessHandle.current().pid() + "/" + name;
    Sessions.plain()
        .range(0, rows, 1, files)
        .selectExpr(key + " k", "id v")
        .write()
        .mode("overwrite")
        .parquet(folder);
    return folder;
  }
}
