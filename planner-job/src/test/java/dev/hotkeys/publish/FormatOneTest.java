package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.alert.DaySummary;
import dev.hotkeys.alert.Rule;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.benchmarks.table.PublishingProcess;
import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.Alert;
import dev.hotkeys.schema.Alert.Level;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tables that the planner wrote in format version 1, each from the configuration beside it. Every
 * later release must read and write them, so neither a table nor its {@code expected.json} may
 * change.
 */
class FormatOneTest {
  private static final Path FIXTURE =
      Path.of(System.getProperty("root.directory"), "schemas/src/test/fixtures/format-1");
  private static final LocalTable TABLE = new LocalTable(FIXTURE.resolve("table"));

  @ParameterizedTest
  @ValueSource(strings = {"", "alerts"})
  void everyVersionReadsAsItWasPublished(String name) throws IOException {
    Path fixture = FIXTURE.resolve(name);
    PlanTable reader = new LocalTable(fixture.resolve("table")).reader();
    List<JsonNode> read = new ArrayList<>();
    for (String plan : reader.plans()) {
      reader.versions(plan).map(reader::read).map(PlanJson::toJson).forEach(read::add);
    }

    assertHolds(
        PlanJson.MAPPER.readTree(read.toString()),
        PlanJson.MAPPER.readTree(fixture.resolve("expected.json").toFile()));
  }

  /** Baselines leave out the days on which a rule fired, and so must go on recognizing them. */
  @Test
  void theRulesKnowTheirStoredAlerts() {
    DaySummary day =
        DaySummary.of(new LocalTable(FIXTURE.resolve("alerts/table")).readAll().get(0));
    assertThat(Stream.of(Rule.values()).flatMap(rule -> day.alert(rule).stream()))
        .extracting(Alert::level, Alert::value, Alert::baseline, Alert::keys)
        .containsExactly(
            tuple(Level.WARN, 0.12, null, List.of()),
            tuple(Level.ERROR, 1.0, 0.0, List.of("'N/A'")),
            tuple(Level.WARN, 1.0, 0.0, List.of("'l\\'é\"😀'")),
            tuple(Level.ERROR, 1.0, 0.0, List.of("'N/A'")),
            tuple(Level.WARN, 1.0, 0.0, List.of()));
  }

  @Test
  void itCanStillBeRepairedPublishedToAndExpired(@TempDir Path folder) throws IOException {
    LocalTable copy = TABLE.copyTo(folder.resolve("table"));
    List<PlanVersion> old = copy.readAll();
    Files.delete(copy.manifest(old.get(0)));

    PlanVersion added = PublishingProcess.run(copy.reader(), LockSetting.AUTO);
    assertThat(copy.readAll()).hasSize(old.size() + 1).containsAll(old).startsWith(added);

    assertThat(Cli.run("expire", "--table", copy.root(), "--plan", PLAN, "--keep", 1).status())
        .isZero();
    assertThat(copy.readAll()).containsExactly(added);
  }

  /** Equal, except that a later release may have added fields. */
  private static void assertHolds(JsonNode actual, JsonNode expected) {
    if (expected.isObject()) {
      expected
          .properties()
          .forEach(field -> assertHolds(actual.path(field.getKey()), field.getValue()));
    } else if (expected.isArray()) {
      assertThat(actual.size()).isEqualTo(expected.size());
      IntStream.range(0, expected.size())
          .forEach(i -> assertHolds(actual.path(i), expected.get(i)));
    } else {
      assertThat(actual.toString()).isEqualTo(expected.toString());
    }
  }
}
