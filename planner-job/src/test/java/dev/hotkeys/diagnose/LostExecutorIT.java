package dev.hotkeys.diagnose;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.PlannerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A hot task that takes down each executor that tries it, and so never reports what it read. */
@Tag("slow")
class LostExecutorIT {
  @Test
  void aTaskThatDiesWhereverItRunsIsKeySkew(@TempDir Path home) throws IOException {
    Files.createDirectories(home.resolve("jars"));
    Files.createFile(home.resolve("RELEASE"));
    String classpath = Files.readString(Path.of(System.getProperty("spark.classpath.file")));
    Path log = Files.createDirectory(home.resolve("log"));
    Cli job =
        new PlannerProcess()
            .mainClass(Job.class)
            .directory(home)
            .environment("SPARK_HOME", home.toString())
            .environment("SPARK_SCALA_VERSION", "2.13")
            .environment("SPARK_DIST_CLASSPATH", classpath.strip())
            .run(log);
    assertThat(job.err()).contains("Job aborted");

    JsonNode join = Jobs.stage(log, "join");
    Jobs.assertVerdict(join, "key-skew");
    assertThat(join.get("status").asText()).isEqualTo("failed");
    assertThat(join.at("/evidence/0").asText()).contains("By what the other tasks left unread");
    assertThat(join.at("/evidence/1").asText())
        .containsPattern(
            "executor (\\d) ended in ExecutorLostFailure.*executor (?!\\1)\\d ended in");
    assertThat(Jobs.block(join, "plan")).contains("target-task-bytes");
  }

  /** The job. The hot key outlasts the others and ends its executor, as a lack of memory does. */
  public static final class Job {
    private Job() {}

    public static void main(String[] arguments) {
      SparkSession spark =
          SparkSession.builder()
              .master("local-cluster[2,1,512]")
              .config("spark.executor.memory", "512m")
              .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.ui.enabled", "false")
              .config("spark.task.maxFailures", 2)
              .config("spark.stage.maxConsecutiveAttempts", 2)
              .config("spark.eventLog.enabled", true)
              .config("spark.eventLog.dir", arguments[0])
              .config("spark.sql.shuffle.partitions", 6)
              .config("spark.sql.autoBroadcastJoinThreshold", -1)
              .config("spark.sql.adaptive.coalescePartitions.enabled", false)
              .getOrCreate();
      try {
        spark.sql(Jobs.EVENTS).createOrReplaceTempView("events");
        spark.sql(Jobs.PRODUCTS).createOrReplaceTempView("products");
        spark
            .sql(
                """
                SELECT text, CASE v + nvl(price, 0) * 0
                  WHEN 0 THEN reflect('java.lang.Thread', 'sleep', 3000L) || reflect('java.lang.System', 'exit', 1) END
                FROM events FULL JOIN products USING (k)
                """)
            .write()
            .format("noop")
            .mode("overwrite")
            .save();
      } finally {
        spark.stop();
      }
    }
  }
}
