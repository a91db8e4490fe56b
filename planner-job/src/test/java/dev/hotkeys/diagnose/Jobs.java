package dev.hotkeys.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.TestSpark;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.EventLoggingListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerApplicationStart;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** Small real jobs, logged by Spark's own event log writer. */
public final class Jobs {
  /** 20,000 rows from 8 tasks, of which 60% have the key 0. */
  static final String EVENTS =
      "SELECT if(id % 5 < 3, 0, id) AS k, id AS v, md5(string(id)) AS text FROM range(0, 20000, 1, 8)";

  static final String PRODUCTS = "SELECT id AS k, id AS price FROM range(0, 20000, 1, 2)";
  static final String JOIN = "SELECT work(v), text, price FROM events LEFT JOIN products USING (k)";

  private Jobs() {}

  /**
   * A session with the views {@code events} and {@code products}, 12 shuffle partitions that stay
   * apart, no broadcasts, and a function {@code work} that takes a millisecond every 23 values.
   */
  public static SparkSession session(String... settings) {
    SparkSession spark = TestSpark.fresh();
    spark.conf().set("spark.sql.shuffle.partitions", 12);
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      spark.conf().set(parts[0], parts[1]);
    }
    UDF1<Long, Long> work =
        value -> {
          if (value != null && value % 23 == 0) {
            Thread.sleep(1);
          }
          return value;
        };
    spark.udf().register("work", work, DataTypes.LongType);
    spark.sql(EVENTS).createOrReplaceTempView("events");
    spark.sql(PRODUCTS).createOrReplaceTempView("products");
    return spark;
  }

  static void run(SparkSession spark, String sql) {
    spark.sql(sql).write().format("noop").mode("overwrite").save();
  }

  public static Path log(Path folder, SparkSession spark, String sql) {
    return log(folder, Map.of(), () -> run(spark, sql));
  }

  /** The log of a job, in a new folder under this one; a plain file unless the settings differ. */
  static Path log(Path folder, Map<String, String> logSettings, Runnable job) {
    SparkContext context = TestSpark.shared().sparkContext();
    SparkConf settings =
        new SparkConf(false)
            .set("spark.eventLog.compress", "false")
            .set("spark.eventLog.rolling.enabled", "false");
    logSettings.forEach(settings::set);
    try {
      Path own = Files.createTempDirectory(folder, "logs");
      var writer =
          new EventLoggingListener(
              "app-1", Option.empty(), own.toUri(), settings, context.hadoopConfiguration());
      writer.start();
      writer.onApplicationStart(
          new SparkListenerApplicationStart(
              "nightly",
              Option.apply("app-1"),
              System.currentTimeMillis(),
              "spark",
              Option.empty(),
              Option.empty(),
              Option.empty()));
      context.listenerBus().waitUntilEmpty();
      context.addSparkListener(writer);
      try {
        job.run();
        context.listenerBus().waitUntilEmpty();
      } finally {
        context.removeSparkListener(writer);
      }
      writer.onApplicationEnd(end());
      writer.stop();
      try (var files = Files.list(own)) {
        return files
            .filter(f -> !f.getFileName().toString().startsWith("."))
            .findAny()
            .orElseThrow();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (TimeoutException | ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  /** Spark 4 added an exit code. */
  private static SparkListenerApplicationEnd end() throws ReflectiveOperationException {
    var constructor = SparkListenerApplicationEnd.class.getConstructors()[0];
    Object[] arguments = {System.currentTimeMillis(), Option.empty()};
    return (SparkListenerApplicationEnd)
        constructor.newInstance(Arrays.copyOf(arguments, constructor.getParameterCount()));
  }

  static JsonNode diagnose(Path log) {
    Cli result = Cli.run("diagnose", log, "--json", "--stages", 10);
    assertThat(result.status()).as(result.err()).isZero();
    return result.json();
  }

  /** The longest stage of a kind, such as "join". */
  static JsonNode stage(Path log, String kind) {
    JsonNode stages = diagnose(log).get("stages");
    for (JsonNode stage : stages) {
      if (stage.get("kind").asText().equals(kind)) {
        return stage;
      }
    }
    throw new AssertionError("No " + kind + " in " + stages.toPrettyString());
  }

  static void assertVerdict(JsonNode stage, String verdict) {
    assertThat(stage.get("verdict").asText()).as(stage.toPrettyString()).isEqualTo(verdict);
  }

  /** The block of the stage's remedy of this kind. */
  static String block(JsonNode stage, String kind) {
    for (JsonNode remedy : stage.get("remedies")) {
      if (remedy.get("kind").asText().equals(kind)) {
        return remedy.get("block").asText();
      }
    }
    throw new AssertionError("No " + kind + " in " + stage.toPrettyString());
  }
}
