package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.DAY;
import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.benchmarks.table.CrashDrill;
import dev.hotkeys.benchmarks.table.CrashDrill.Fate;
import dev.hotkeys.benchmarks.table.CrashDrill.Start;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.benchmarks.table.PublishingProcess;
import dev.hotkeys.benchmarks.table.SteppedFiles;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CrashTest {
  @TempDir Path folder;

  @Test
  void storageThatFailsAtAnyStepLosesNothing() throws IOException {
    assertThat(failAtEachStep(Start.ONE_VERSION, CrashDrill::refusingFrom))
        .containsOnly(Fate.ROLLED_BACK, Fate.REPAIRED);
  }

  @Test
  void aSingleFailedWriteLeavesNoTornCommit() throws IOException {
    assertThat(failAtEachStep(Start.ONE_VERSION, CrashDrill::refusingOnly))
        .contains(Fate.ROLLED_BACK, Fate.REPAIRED);
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource(names = "ONE_VERSION", mode = EnumSource.Mode.EXCLUDE)
  void soItIsWhileCreatingRecoveringOrArchiving(Start start) throws IOException {
    assertThat(failAtEachStep(start, CrashDrill::refusingFrom))
        .contains(Fate.ROLLED_BACK, Fate.REPAIRED);
  }

  @Test
  void aPublisherKilledBeforeItsCommitIsRolledBackAndOneKilledAfterItIsRepaired()
      throws IOException {
    CrashDrill drill = new CrashDrill(folder, Start.ONE_VERSION);
    List<String> steps = drill.steps();

    assertThat(drill.killAt(steps.indexOf("rename to TIME.commit"))).isEqualTo(Fate.ROLLED_BACK);
    assertThat(drill.killAt(steps.indexOf("write " + DAY + "_TIME.json"))).isEqualTo(Fate.REPAIRED);
  }

  @Test
  void aPublisherKilledWhileCreatingTheTableLeavesAUsableOne() throws IOException {
    CrashDrill drill = new CrashDrill(folder, Start.NO_TABLE);

    assertThat(drill.killAt(drill.steps().indexOf("finish hoodie.properties")))
        .isEqualTo(Fate.ROLLED_BACK);
  }

  @Test
  void fourProcessesCreateATableAndAllLand() throws IOException {
    LocalTable table = new LocalTable(folder.resolve("table"));
    List<String> reported = PublishingProcess.race(table.root().toString(), "auto", 4, 4);

    assertThat(table.readAll())
        .hasSize(16)
        .extracting(PlanVersion::version)
        .containsExactlyInAnyOrderElementsOf(reported);
    assertThat(table.files(".rollback")).isEmpty();
  }

  @Test
  void anExpiryCutShortAtAnyStepIsAllOrNothing() throws IOException {
    LocalTable original = new LocalTable(folder.resolve("original"));
    List<PlanVersion> all = original.fill(3, 2);
    List<String> steps = new ArrayList<>();
    expire(original.copyTo(folder.resolve("copy")), steps::add);

    for (int step = 0; step < steps.size(); step++) {
      LocalTable table = original.copyTo(folder.resolve("copy"));
      SteppedFiles.Watcher failing = CrashDrill.refusingFrom(step);
      assertThatThrownBy(() -> expire(table, failing)).isInstanceOf(HotKeysException.class);
      List<PlanVersion> seen = table.readAll();
      assertThat(seen).isNotEmpty().isEqualTo(all.subList(0, seen.size()));

      PublishingProcess.run(table.reader(), LockSetting.AUTO);
      int kept = step > steps.indexOf("rename to TIME.replacecommit") ? 1 : 3;
      assertThat(table.readAll().stream().skip(1))
          .as(steps.get(step))
          .isEqualTo(all.subList(0, kept));
      assertThat(table.files(".parquet")).as(steps.get(step)).hasSize(kept + 1);
    }
  }

  private static void expire(LocalTable table, SteppedFiles.Watcher watcher) {
    var publisher = Publisher.open(SteppedFiles.watch(table.root(), watcher), LockSetting.AUTO);
    publisher.expire(PLAN, Expiry.keepVersions(1));
  }

  private List<Fate> failAtEachStep(Start start, IntFunction<SteppedFiles.Watcher> storage)
      throws IOException {
    CrashDrill drill = new CrashDrill(folder, start);
    List<Fate> fates = new ArrayList<>();
    List<String> steps = drill.steps();
    for (int step = 0; step < steps.size(); step++) {
      try {
        fates.add(drill.fail(storage.apply(step)));
      } catch (IOException | RuntimeException e) {
        throw new AssertionError("Failing at: " + steps.get(step), e);
      }
    }
    return fates;
  }
}
