package dev.hotkeys.report;

import static dev.hotkeys.alert.MadeUp.PLAN;
import static dev.hotkeys.alert.MadeUp.share;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.alert.MadeUp;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.publish.LockSetting;
import dev.hotkeys.publish.Publisher;
import dev.hotkeys.publish.Rollback;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import dev.hotkeys.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands history, diff and report, on a table with a damaged version and a rollback. */
class OperationsTest {
  private static final String MARKUP = "</script><b>";

  @TempDir static Path folder;
  private static VersionId damaged;
  private static VersionId breach;

  @BeforeAll
  static void publish() throws IOException {
    PlanTable table = PlanTable.open(new Configuration(), folder.resolve("table").toString());
    MadeUp.Past past = new MadeUp.Past("");
    Publisher publisher = Publisher.open(table, LockSetting.parse("auto"));
    for (int day = 0; day <= 8; day++) {
      PlanVersion version =
          (day < 8
                  ? share(0.01).key("gone", 30_000).key("grows", 20_000).key("UNKNOWN", 10_000)
                  : share(0.32).key("UNKNOWN", 320_000).key("grows", 40_000).key(MARKUP, 25_000))
              .on(day);
      damaged = breach;
      breach = publisher.publish(version.withAlerts(past.judge(version).alerts())).id();
    }
    publisher.rollBack(PLAN, new Rollback.ToDate(MadeUp.START));
    Files.writeString(folder.resolve("table").resolve(TableLayout.manifest(damaged)), "torn");
  }

  @Test
  void historyListsEveryVersionAndNamesTheDamagedOne() {
    Cli text = run("history");
    assertThat(text.status()).isZero();
    assertThat(text.out().lines()).hasSize(11);
    assertThat(text.out())
        .containsPattern("2026-01-13 +\\d{17} +current, restores \\d{17} +1,000,000")
        .containsPattern("replaced .* 32.0% +3 +error unknown-share, warn new-hot-key");
    assertThat(text.err()).contains(damaged + " cannot be read");
    assertThat(run("history", "--json", "--limit=4").json().findValuesAsText("status"))
        .containsExactly("current", "replaced", "damaged", "earlier");
    assertThat(run("history", "--json", "--from=2026-01-06", "--to=2026-01-07").json())
        .map(version -> version.get("date").asText() + " " + version.get("unknown_rows"))
        .containsExactly("2026-01-07 10000", "2026-01-06 10000");
  }

  @Test
  void diffShowsTheChangesOfDecisionAndStepsOverDamage() {
    Cli text = run("diff", "--to=" + breach.version());
    assertThat(text.err()).contains(damaged + " cannot be read");
    assertThat(text.out())
        .containsPattern("Date +2026-01-11 +2026-01-13")
        .containsPattern("Null or unknown rows +1.0% +32.0%")
        .containsPattern("Alert unknown-share +none +error")
        .containsPattern("'grows' +salts changed +20,000 +40,000 .* 4 +8")
        .doesNotContain("SETTING");
    assertThat(run("diff", "--json").json().get("keys"))
        .map(key -> key.get("label").asText() + " " + key.get("change").asText())
        .containsExactly(
            "'gone' newly hot",
            "'UNKNOWN' no longer hot",
            "'" + MARKUP + "' no longer hot",
            "'grows' salts changed");
  }

  @Test
  void theReportHoldsItsKeysAsTextAndLoadsNothing() throws IOException {
    Path page = folder.resolve("report.html");
    Cli run = run("report", "--version=" + breach.version(), "--out=" + page, "--json");
    assertThat(run.status()).as(run.err()).isZero();
    assertThat(Files.readString(page))
        .contains("&lt;/script&gt;&lt;b&gt;", "rows &gt;&#61; 20,000", "a model, not a measurement")
        .contains("version " + damaged.version() + " cannot be read")
        .doesNotContain(MARKUP, "<script src", "<link");
    JsonNode points = run.json().at("/trend/points");
    assertThat(points).hasSize(8);
    assertThat(points.get(6).get("baseline").isNull()).isTrue();
    assertThat(points.get(7).get("baseline").asDouble()).isEqualTo(0.01);
    assertThat(run("report", "--out=" + page, "--json").json().at("/trend/points"))
        .isEqualTo(points);
  }

  @Test
  void theModelKeepsEveryRowAndSplitsOnlyHotKeys() {
    PlanVersion version = share(0.32).key("UNKNOWN", 320_000).key("mild", 10_000).on(0);
    PredictedLoads rows = PredictedLoads.of(version, 100).get(0);
    assertThat(rows.plain()).startsWith(326_700L, 16_700L, 6_700L);
    assertThat(rows.planned()).startsWith(16_700L, 11_700L).endsWith(6_700L);
    assertThat(rows.planned().stream().mapToLong(load -> load).sum()).isEqualTo(1_000_000);
  }

  @ParameterizedTest
  @CsvSource({
    "diff --from=yesterday, 2, neither a date nor a version",
    "diff --to=2026-01-05, 2, no version before",
    "diff --from=2026-01-12, 1, cannot be read",
    "history --limit=0, 2, Use 1 or more",
    "report --partitions=0, 2, Use 1 to",
    "report --out=nightly.conf, 2, ends in .html"
  })
  void whatCannotBeDoneIsExplained(String arguments, int status, String message) {
    Cli run = run(arguments.split(" ", -1));
    assertThat(run.status()).isEqualTo(status);
    assertThat(run.err()).contains(message);
  }

  private static Cli run(String... command) {
    Stream<String> options = Stream.of("--table=" + folder.resolve("table"), "--plan=" + PLAN);
    return Cli.run(Stream.concat(Stream.of(command), options).toArray());
  }
}
