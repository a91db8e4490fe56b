package dev.hotkeys.cli;

import static dev.hotkeys.benchmarks.table.Versions.DAY;
import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.internal.lookup.VersionSelector;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.Cli;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs and all commands agree on the current version of a table that holds a misdated one. */
class CurrentVersionTest {
  @TempDir Path folder;
  private LocalTable table;
  private List<PlanVersion> real;
  private PlanVersion misdated;

  @BeforeEach
  void publish() {
    table = new LocalTable(folder.resolve("table"));
    misdated = table.publish(DAY.plusYears(900), 1);
    real = table.fill(3, 2);
  }

  @Test
  void noJobGetsItUnlessItIsPinned() {
    PlanTable reader = table.reader();
    assertThat(VersionSelector.current(reader, PLAN, Instant.now())).isEqualTo(real.get(0));
    assertThat(VersionSelector.newest(reader, PLAN, misdated.date())).isEqualTo(real.get(0));
    assertThat(VersionSelector.pinned(reader, PLAN, misdated.version())).isEqualTo(misdated);
  }

  @Test
  void theCommandsThatReadPassOverIt() {
    String current = real.get(0).version();
    assertThat(json("show").get("version").asText()).isEqualTo(current);
    assertThat(json("diff").at("/to/id/version").asText()).isEqualTo(current);
    assertThat(json("report", "--out", folder.resolve("r.html")).at("/id/version").asText())
        .isEqualTo(current);
    assertThat(json("history").findValuesAsText("status"))
        .containsExactly("misdated", "current", "earlier", "earlier");
  }

  @Test
  void theCommandsThatWriteDoNotCountIt() {
    assertThat(json("expire", "--keep", 2).findValuesAsText("version"))
        .containsExactly(real.get(2).version());
    JsonNode restored = json("rollback");
    assertThat(restored.get("date").asText()).isEqualTo(DAY.toString());
    assertThat(restored.get("restored_from").asText()).isEqualTo(real.get(1).version());
  }

  private JsonNode json(String command, Object... options) {
    Cli run = Cli.onPlan(command, table.root(), PLAN, ArrayUtils.add(options, "--json"));
    assertThat(run.status()).as(run.err()).isZero();
    return run.json();
  }
}
