package dev.hotkeys;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.internal.format.Secrets;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupTest {
  private static final LocalDate DAY = LocalDate.of(2026, 7, 1);

  @TempDir Path table;

  private final SparkSession spark = Sessions.plain();

  private HotKeys open() {
    return HotKeys.open(spark, table.toString());
  }

  private PlanVersion publish(LocalDate date, Duration ago) {
    return PlanBuilder.on("k bigint")
        .hot(4, "0")
        .dated(date)
        .publishedAt(Instant.now().minus(ago))
        .writeTo(table);
  }

  @Test
  void readsBackWhatWasWrittenWithNoSparkJob() {
    PlanVersion written =
        PlanBuilder.on("k string")
            .hot(32, "UNKNOWN")
            .hotNull(2)
            .hot(3, "")
            .hot(4, "null")
            .dated(DAY)
            .writeTo(table);
    int jobs = spark.sparkContext().dagScheduler().numTotalJobs();
    HotKeyPlan plan = open().plan("events", DAY);

    assertThat(plan.version()).contains(written);
    assertThat(plan.lookup("UNKNOWN").map(HotKey::salts)).contains(32);
    assertThat(plan.lookup((Object) null).map(HotKey::salts)).contains(2);
    assertThat(plan.lookup("").map(HotKey::salts)).contains(3);
    assertThat(plan.lookup("null").map(HotKey::salts)).contains(4);
    assertThat(plan.lookup("unknown")).isEmpty();
    assertThat(spark.sparkContext().dagScheduler().numTotalJobs()).isEqualTo(jobs);
  }

  @Test
  void looksUpJavaValuesAndTheirText() {
    HotKeyPlan plan =
        PlanBuilder.on("a bigint", "b date", "c decimal(5,2)", "d timestamp")
            .hot(2, "7", "2026-07-01", "1.50", "2026-07-01 10:00:00Z")
            .plan();
    Instant time = Instant.parse("2026-07-01T10:00:00Z");
    assertThat(plan.lookup(7, DAY, new BigDecimal("1.5"), time)).isPresent();
    assertThat(plan.lookup("007", "2026-07-01", 1.5, "2026-07-01T12:00:00+02:00")).isPresent();
    assertThat(plan.lookup("UNKNOWN", DAY, 1.5, time)).isEmpty();
    assertThat(plan.lookup(7.5, DAY, 1.5, time)).isEmpty();
    assertThat(plan.lookup(7)).as("a plan for another key fails no job").isEmpty();
  }

  @Test
  void takesTheNewestVersionOnOrBeforeTheDate() {
    publish(DAY.minusDays(1), Duration.ofHours(3));
    PlanVersion rerun = publish(DAY.minusDays(1), Duration.ofHours(2));
    publish(DAY.plusDays(9), Duration.ofHours(1));

    assertThat(open().plan("events", DAY.plusDays(2)).version()).contains(rerun);
    assertThat(open().plan("events", DAY.plusDays(3)).problem().orElseThrow()).contains("stale");
    assertThat(open().plan("events", DAY.minusDays(2)).problem().orElseThrow())
        .contains("no version");
  }

  @Test
  void withNoDateTakesTheNewestIfItWasPublishedRecently() {
    PlanVersion old = publish(DAY, Duration.ofDays(5));
    publish(DAY.minusDays(40), Duration.ZERO);
    assertThat(open().plan("events").problem().orElseThrow()).contains("published 5 days ago");
    assertThat(open().version("events", old.version()).version()).contains(old);

    PlanVersion fresh = publish(DAY, Duration.ofDays(1));
    assertThat(open().plan("events").version()).contains(fresh);
    spark.conf().set("spark.hotkeys.date", DAY.minusDays(39).toString());
    assertThat(open().plan("events").version().map(PlanVersion::date)).contains(DAY.minusDays(40));
  }

  @ParameterizedTest
  @CsvSource({
    "no table, has no version",
    "cut manifest, cannot be read",
    "changed file, checksum",
    "missing file, cannot be read",
    "newer format, format version 99"
  })
  void unusablePlanMeansPlainSparkAndOneLoggedReason(String damage, String reason)
      throws IOException {
    if (!damage.equals("no table")) {
      damage(publish(DAY, Duration.ZERO), damage);
    }
    Dataset<Row> events = spark.range(9).selectExpr("id % 2 k");
    Dataset<Row> products = spark.range(3).selectExpr("id p");
    List<String> log =
        Logs.during(
            () ->
                Oracle.leftAlone(
                    open().plan("events", DAY).apply(events).join(products, expr("k = p")),
                    events.join(products, expr("k = p")),
                    reason));
    assertThat(log).singleElement().asString().contains("plain Spark", reason);

    spark.conf().set("spark.hotkeys.onMissing", "fail");
    assertThatThrownBy(() -> open().plan("events", DAY))
        .isInstanceOf(HotKeysException.class)
        .hasMessageContaining(reason);
  }

  private void damage(PlanVersion version, String damage) throws IOException {
    Path manifest = table.resolve(TableLayout.manifest(version.id()));
    Path file = table.resolve(PlanBuilder.dataFile(version));
    String json = Files.readString(manifest);
    switch (damage) {
      case "cut manifest" -> Files.writeString(manifest, json.substring(0, 30));
      case "newer format" ->
          Files.writeString(
              manifest, json.replace("\"format_version\":1", "\"format_version\":99"));
      case "missing file" -> Files.delete(file);
      default -> {
        byte[] content = Files.readAllBytes(file);
        content[content.length / 3] ^= 1;
        Files.write(file, content);
      }
    }
  }

  @Test
  void unreachableTableOrOddNameIsOnlyMissing() {
    assertThat(
            HotKeys.open(spark, "nosuch://user:secret@bucket/t")
                .plan("events")
                .problem()
                .orElseThrow())
        .contains("Cannot open the table")
        .doesNotContain("secret");
    assertThat(open().plan("../other").problem().orElseThrow()).contains("not a plan name");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/x?user=me&password=p4ss&ssl=true | jdbc:postgresql://db/x?user=me&password=***&ssl=true
          jdbc:sqlserver://db;PWD={a;b};x=1                     | jdbc:sqlserver://db;PWD=***;x=1
          jdbc:oracle:thin:me/p4ss@db:1521/x                    | jdbc:oracle:thin:me/***@db:1521/x
          s3a://id:a/b+c@bucket/path                            | s3a://id:***@bucket/path
          abfss://box@account.example/path                      | abfss://box@account.example/path
          """)
  void secretsAreRedacted(String text, String redacted) {
    assertThat(Secrets.redact(text)).isEqualTo(redacted);
  }
}
