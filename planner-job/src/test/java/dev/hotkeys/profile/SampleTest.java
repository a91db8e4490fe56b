package dev.hotkeys.profile;

import static dev.hotkeys.run.Plans.key;
import static dev.hotkeys.run.Plans.outcome;
import static dev.hotkeys.run.Plans.plan;
import static dev.hotkeys.run.Plans.quoted;
import static dev.hotkeys.run.Plans.settings;
import static dev.hotkeys.run.Plans.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.HotKey;
import dev.hotkeys.run.DayResult;
import dev.hotkeys.schema.Input;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.TestSpark;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SampleTest {
  private static final String QUARTER = "key = k, profile.sample = 0.25, thresholds.rows = 1000";

  /** In 40 files, -1 has a tenth of each, and -2 half of every fourth. */
  private static String files;

  @BeforeAll
  static void write(@TempDir Path folder) {
    files = folder.resolve("events").toString();
    TestSpark.shared()
        .range(0, 40_000, 1, 1)
        .selectExpr(
            "id",
            "CASE WHEN id % 10 = 0 THEN -1 WHEN id % 2 = 1 AND id % 4000 < 1000 THEN -2 ELSE id END k")
        .write()
        .option("maxRecordsPerFile", 1000)
        .parquet(files);
  }

  @Test
  void aSampleOfFilesEstimatesAndSaysSo() {
    PlanVersion version = plan("source.path = " + quoted(files), QUARTER, "unknown-values = [-1]");
    assertThat(version.input().sample().fraction()).isBetween(0.25, 0.28);
    assertThat(version.input().sample().confidence()).isEqualTo(0.99);
    assertThat(version.totals().totalRows()).isBetween(36_000L, 44_000L);
    assertThat(version.promise().complete()).isFalse();
    assertThat(version.promise().foundAbove().rows()).isGreaterThan(10_000);
    assertThat(version.hotKeys()).map(HotKey::label).containsExactlyInAnyOrder("'-1'", "'-2'");

    HotKey even = key(version, "'-1'");
    HotKey clustered = key(version, "'-2'");
    assertThat(even.rows()).isEqualTo(version.totals().unknownRows());
    assertThat(4000L).isBetween(even.rowsMin(), even.rowsMax());
    assertThat(5000L).isBetween(clustered.rowsMin(), clustered.rowsMax());
    assertThat(clustered.rowsMax() - clustered.rowsMin())
        .isGreaterThan(5 * (even.rowsMax() - even.rowsMin()));
    assertThat(plan("source.path = " + quoted(files), QUARTER, "unknown-values = [-1]"))
        .isEqualTo(version);
  }

  @Test
  void otherSourcesAreSampledByPartitionAndThePartnerIsReadInFull() {
    PlanVersion version =
        plan(
            sql("SELECT if(id % 10 = 0, -1, id) k FROM range(0, 80000, 1, 80)"),
            QUARTER,
            "partner { key = k, " + sql("SELECT -1L k FROM range(0, 30, 1, 10)") + " }");
    assertThat(version.input().sample()).isEqualTo(new Input.Sample(0.25, 0.99));
    assertThat(version.totals().totalRows()).isEqualTo(80_000);
    assertThat(key(version, "'-1'"))
        .extracting(HotKey::rows, HotKey::partnerRows, HotKey::cost)
        .containsExactly(8000L, 30L, 240_000L);
  }

  @Test
  void aCachedSourceIsLeftAsItWas() {
    SparkSession spark = TestSpark.fresh();
    spark.conf().set("spark.sql.files.maxPartitionBytes", "16m");
    Dataset<Row> cached = spark.read().parquet(files).where("id >= 0").cache();
    try {
      cached.createOrReplaceTempView("cached");
      plan(spark, "source.table = cached", QUARTER);
      assertThat(cached.where("k = -2").count()).isEqualTo(5000);
    } finally {
      cached.unpersist();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id k FROM range(0, 100, 1, 8)",
        "SELECT DISTINCT id % 100 k FROM range(0, 1000, 1, 12)",
        "SELECT id k FROM range(0, 2000, 1, 20) WHERE id < 100"
      })
  void whereNoSampleWouldDoEveryRowIsRead(String query) {
    PlanVersion version = plan(sql(query), QUARTER);
    assertThat(version.input().sample()).isNull();
    assertThat(version.totals().totalRows()).isEqualTo(100);
    assertThat(version.promise().complete()).isTrue();
  }

  @Test
  void aFailureInASampledFileIsExplained() {
    String key = "key = \"if(k = -1, raise_error('bad row'), k)\", profile.sample = 0.25";
    DayResult outcome = outcome("source.path = " + quoted(files), key);
    assertThat(((DayResult.Failed) outcome).cause()).hasMessageContainingAll(files, "bad row");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "10", "-0.1", "\"10%\"", "NaN"})
  void aShareOutOfRangeIsRefused(String share) {
    assertThatThrownBy(() -> settings(sql("SELECT 1 k"), "key = k, profile.sample = " + share))
        .hasMessageContainingAll("profile.sample cannot be", "such as 0.1");
  }

  @Test
  void theCommandTakesAShare() {
    Cli result = Cli.runOnSpark("profile", files, "--key", "k", "--sample", "0.25");
    assertThat(result.out()).contains("Sampled", "totals are estimates");
  }
}
