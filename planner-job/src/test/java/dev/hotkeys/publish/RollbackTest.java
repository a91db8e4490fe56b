package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.DAY;
import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.benchmarks.table.Damage;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.internal.lookup.VersionSelector;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.Cli;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RollbackTest {
  @TempDir Path folder;
  private LocalTable table;
  private List<PlanVersion> versions;

  @BeforeEach
  void publishThreeDays() {
    table = new LocalTable(folder);
    for (int day = 2; day >= 0; day--) {
      table.publish(DAY.minusDays(day), 3 - day);
    }
    versions = table.readAll();
  }

  @Test
  void anEarlierDateBecomesCurrentForEveryKindOfReader() {
    Cli result = rollback("--to", versions.get(2).version(), "--json");

    PlanVersion restored =
        versions.get(2).restoredOn(DAY).publishedAs(result.json().get("version").asText());
    assertThat(result.json().get("restored_from").asText()).isEqualTo(versions.get(2).version());
    assertThat(VersionSelector.current(table.reader(), PLAN, Instant.now())).isEqualTo(restored);
    assertThat(VersionSelector.forDate(table.reader(), PLAN, DAY.plusDays(3))).isEqualTo(restored);
    assertThat(table.readAll()).hasSize(4).containsAll(versions);
  }

  @Test
  void eachPlainRollbackGoesFurtherBack() {
    assertThat(rollback().out()).contains("a copy of version " + versions.get(1).version());
    assertThat(rollback().out()).contains("a copy of version " + versions.get(2).version());

    Cli third = rollback();
    assertThat(third.status()).isEqualTo(2);
    assertThat(third.err()).contains("There is no version before " + versions.get(2).id());
  }

  @Test
  void aDateMeansItsLastVersion() {
    PlanVersion rerun = table.publish(DAY.minusDays(2), 7);
    rollback("--to-date", DAY.minusDays(2));

    assertThat(table.readAll().get(0).keys()).isEqualTo(rerun.keys());
  }

  @Test
  void getsAwayFromADamagedVersionButNeverRestoresOne() throws IOException {
    Damage.DATA_CUT_SHORT.inflict(table, versions.get(0));
    assertThat(rollback().status()).isZero();
    assertThat(VersionSelector.forDate(table.reader(), PLAN, DAY).keys())
        .isEqualTo(versions.get(1).keys());

    Cli refused = rollback("--to", versions.get(0).version());
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("cannot be read");
  }

  @Test
  void badTargetsChangeNothing() {
    assertThat(
            List.of(
                rollback("--to", versions.get(0).version()),
                rollback("--to", "yesterday"),
                rollback("--to-date", DAY.plusDays(1)),
                rollback("--to", versions.get(1).version(), "--to-date", DAY),
                rollback("--lock", "none")))
        .extracting(Cli::status)
        .containsOnly(2);
    assertThat(table.readAll()).isEqualTo(versions);
  }

  private Cli rollback(Object... options) {
    return Cli.onPlan("rollback", folder, PLAN, options);
  }
}
