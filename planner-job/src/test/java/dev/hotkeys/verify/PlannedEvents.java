package dev.hotkeys.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.HotKeys;
import dev.hotkeys.demo.SampleJob;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;

/** The sample job at 20,000 events, with a plan from the real planner. */
public record PlannedEvents(SampleJob job, String table) {

  public static PlannedEvents in(Path folder) throws IOException {
    SampleJob job = new SampleJob(folder, 20_000);
    job.writeData(TestSpark.shared());
    String table = folder.resolve("table").toString();
    Path conf =
        Files.writeString(
            folder.resolve("hotkeys.conf"),
            """
            hotkeys.table = "%s"
            hotkeys.plans.events { source.path = "%s", key = [product_id], target-task-bytes = 64KiB }
            """
                .formatted(table, job.eventsPath()));
    Cli planned = Cli.runOnSpark("plan", "--conf", conf);
    assertThat(planned.status()).as(planned.err()).isZero();
    return new PlannedEvents(job, table);
  }

  /**
   * A session with the view {@code joined}, which the plan rewrites, and a function {@code
   * rewriting()}, with which a query can play a faulty rewrite.
   */
  SparkSession session() {
    SparkSession spark = TestSpark.fresh();
    SampleJob.SETTINGS.forEach(spark.conf()::set);
    spark.conf().set("spark.sql.shuffle.partitions", 4);
    spark.conf().set("spark.sql.files.minPartitionNum", 2);
    UDF0<Boolean> rewriting = () -> false;
    spark
        .sessionState()
        .experimentalMethods()
        .extraOptimizations_$eq(Scala.seq(List.of(new Fault())));
    spark.udf().register("rewriting", rewriting, DataTypes.BooleanType);
    HotKeys.open(spark, table)
        .plan("events")
        .apply(spark.read().parquet(job.eventsPath()))
        .join(spark.read().parquet(job.productsPath()), "product_id", "left")
        .createOrReplaceTempView("joined");
    return spark;
  }

  /** Decides {@code rewriting()} when the query is optimized, as the client does its rewrite. */
  private static final class Fault extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      boolean enabled = conf().getConfString("spark.hotkeys.enabled", "true").equals("true");
      return plan.transformAllExpressions(
          Scala.rule(part -> part instanceof ScalaUDF ? Expressions.literal(enabled) : part));
    }
  }
}
