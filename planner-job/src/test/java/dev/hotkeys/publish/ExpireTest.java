package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.DAY;
import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.benchmarks.table.Versions;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import dev.hotkeys.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpireTest {
  @TempDir Path folder;
  private LocalTable table;
  private List<PlanVersion> versions;

  @BeforeEach
  void publishFourDays() {
    table = new LocalTable(folder);
    versions = table.fill(4, 2);
  }

  @Test
  void freesTheSpaceAndNoRepairBringsAVersionBack() throws IOException {
    PlanVersion other = table.publish(Versions.version("other", DAY.minusDays(9), List.of()));
    long bytes =
        Files.size(table.dataFile(versions.get(2))) + Files.size(table.dataFile(versions.get(3)));
    Files.delete(table.manifest(versions.get(3)));

    JsonNode result = expire("--keep-days", 2, "--json").json();
    table.repair();

    assertThat(result.get("bytes").asLong()).isEqualTo(bytes);
    assertThat(result.findValuesAsText("version"))
        .containsExactly(versions.get(3).version(), versions.get(2).version());
    assertThat(table.readAll()).isEqualTo(versions.subList(0, 2));
    assertThat(table.files(".parquet")).hasSize(3);
    assertThat(folder.resolve(TableLayout.partition(PLAN, DAY.minusDays(3)))).doesNotExist();
    assertThat(table.reader().read(other.id())).isEqualTo(other);
  }

  @Test
  void aDryRunListsTheSameAndTouchesNothing() throws IOException {
    List<Path> files = table.files("");
    Cli dry = expire("--keep", 3, "--dry-run");

    assertThat(table.files("")).isEqualTo(files);
    assertThat(dry.out()).contains(versions.get(3).version(), "Would expire 1 version and free");
    assertThat(expire("--keep", 3).out()).contains(versions.get(3).version(), "Expired 1 version");
  }

  @Test
  void neverTakesTheNewestEvenIfABackfillCameLater() {
    table.publish(DAY.minusDays(50), 1);

    assertThat(expire("--only", versions.get(0).version()).status()).isEqualTo(2);
    assertThat(expire("--before", "2999-01-01").status()).isZero();
    assertThat(table.readAll()).containsExactly(versions.get(0));
    assertThat(expire("--keep", 1).out()).contains("No version");
  }

  @Test
  void keepsTheNewestThatReadersSeeWhenALaterOneHasNoManifest() throws IOException {
    Files.delete(table.manifest(versions.get(0)));
    expire("--before", "2999-01-01");
    assertThat(table.readAll()).containsExactly(versions.get(1));

    table.repair();
    assertThat(table.readAll()).isEqualTo(versions.subList(0, 2));
  }

  @Test
  void takesOneVersionOfADateAndLeavesItsOthers() {
    PlanVersion rerun = table.publish(DAY, 9);
    expire("--only", versions.get(0).version());

    assertThat(table.readAll()).hasSize(4).startsWith(rerun).doesNotContain(versions.get(0));
  }

  @Test
  void aVersionDatedInTheFutureDoesNotMoveTheWindow() {
    VersionId typo = new VersionId(PLAN, DAY.plusYears(36), "1");
    List<VersionId> ids =
        Stream.concat(Stream.of(typo), versions.stream().map(PlanVersion::id)).toList();

    assertThat(Expiry.keepDays(3).choose(ids)).containsExactly(versions.get(3).id());
  }

  @Test
  void aVersionWithAMistypedYearCanBeTakenAndNeverDisplacesTheRealNewest() {
    PlanVersion typo = table.publish(DAY.plusYears(900), 1);
    expire("--keep", 1);
    assertThat(table.readAll()).containsExactly(typo, versions.get(0));

    assertThat(expire("--only", typo.version()).status()).isZero();
    assertThat(table.readAll()).containsExactly(versions.get(0));
  }

  @Test
  void anExpiredDateCanBePlannedAgainAndTheTimelineStaysShort() throws IOException {
    expire("--keep", 1);
    List<PlanVersion> again = table.fill(35, 1);
    table.repair();

    assertThat(table.readAll()).hasSize(36).containsAll(again);
    assertThat(table.files(".commit")).hasSizeLessThanOrEqualTo(30);
    assertThat(table.files(".replacecommit")).isEmpty();
  }

  @Test
  void needsExactlyOneSoundRule() {
    assertThat(
            List.of(
                expire(),
                expire("--keep", 0),
                expire("--keep-days", -1),
                expire("--only", "1"),
                expire("--keep", 1, "--before", DAY)))
        .extracting(Cli::status)
        .containsOnly(2);
    assertThat(table.readAll()).isEqualTo(versions);
  }

  private Cli expire(Object... options) {
    return Cli.onPlan("expire", folder, PLAN, options);
  }
}
