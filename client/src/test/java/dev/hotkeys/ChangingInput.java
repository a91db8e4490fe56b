package dev.hotkeys;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Inputs that are not the same when their tasks run again. Each has the columns {@code k}, {@code
 * v} and {@code u}. Whatever the attempt, {@code v} names the row and fixes {@code k}; {@code u}
 * may be new each time, and so may the order.
 */
enum ChangingInput {
  FILES(false),
  REORDERED_RDD(false),
  SHUFFLED_FILES(false),
  AGGREGATE(false),
  CACHED_FILES(false),
  RDD(true),
  REPARTITIONED_RDD(true),
  JOINED_RDD(true),
  CACHED_RDD(true),
  FUNCTION(true),
  FUNCTION_ABOVE_DISTINCT(true),
  FUNCTION_BELOW_DISTINCT(true),
  FUNCTION_ABOVE_BROADCAST(true),
  MARKED_FUNCTION(true),
  CIPHER(true),
  TYPED_MAP(true);

  private static final StructType SCHEMA = StructType.fromDDL("k bigint, v bigint, u string");

  /** Whether {@code u} changes, so that plain Spark gives up where it compares attempts. */
  final boolean changesValues;

  ChangingInput(boolean changesValues) {
    this.changesValues = changesValues;
  }

  /** {@code files} has the columns {@code k} and {@code v}. */
  Dataset<Row> over(Dataset<Row> files) {
    UserDefinedFunction newId =
        functions.udf(
            (UDF1<Long, String>) unused -> UUID.randomUUID().toString(), DataTypes.StringType);
    Dataset<Row> fixed = files.withColumn("u", expr("string(v)"));
    Dataset<Row> digits = files.sparkSession().range(0, 5, 1, 2).selectExpr("id digit");
    return switch (this) {
      case FILES -> fixed;
      case REORDERED_RDD -> reordered(files, false);
      case SHUFFLED_FILES -> fixed.repartition(5);
      case AGGREGATE -> files.groupBy("k", "v").agg(expr("string(sum(v / 7)) u"));
      case CACHED_FILES -> fixed.cache();
      case RDD -> reordered(files, true);
      case REPARTITIONED_RDD -> reordered(files, true).repartition(5);
      case JOINED_RDD ->
          reordered(files, true)
              .join(digits, expr("length(u || v) % 5 = digit"), "left")
              .drop("digit");
      case CACHED_RDD -> reordered(files, true).cache();
      case FUNCTION -> files.withColumn("u", newId.apply(col("v")));
      case FUNCTION_ABOVE_DISTINCT -> files.distinct().withColumn("u", newId.apply(col("v")));
      case FUNCTION_BELOW_DISTINCT -> files.withColumn("u", newId.apply(col("v"))).distinct();
      case FUNCTION_ABOVE_BROADCAST ->
          files
              .join(digits.hint("broadcast"), expr("v % 5 = digit"))
              .withColumn("u", newId.apply(col("digit")))
              .drop("digit");
      case MARKED_FUNCTION -> files.withColumn("u", newId.asNondeterministic().apply(col("v")));
      case CIPHER -> files.withColumn("u", expr("hex(aes_encrypt(string(v), '0123456789abcdef'))"));
      case TYPED_MAP ->
          files.map(
              (MapFunction<Row, Row>)
                  row -> RowFactory.create(row.get(0), row.get(1), UUID.randomUUID().toString()),
              Encoders.row(SCHEMA));
    };
  }

  private static Dataset<Row> reordered(Dataset<Row> files, boolean newIds) {
    JavaRDD<Row> rows =
        files
            .javaRDD()
            .mapPartitions(
                stored -> {
                  List<Row> made = new ArrayList<>();
                  stored.forEachRemaining(
                      row ->
                          made.add(
                              RowFactory.create(
                                  row.get(0),
                                  row.get(1),
                                  newIds ? UUID.randomUUID().toString() : "")));
                  Collections.shuffle(made);
                  return made.iterator();
                });
    return files.sparkSession().createDataFrame(rows, SCHEMA);
  }
}
