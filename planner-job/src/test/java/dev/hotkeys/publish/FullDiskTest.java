package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.benchmarks.table.SteppedFiles;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FSError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's local file system reports a failed write as an {@link FSError}, not as an exception. */
class FullDiskTest {
  @TempDir Path folder;

  @Test
  void aRollbackThatFillsTheDiskAtAnyWriteGoesBackOneVersionWhenRunAgain() throws Exception {
    LocalTable original = new LocalTable(folder.resolve("original"));
    List<PlanVersion> versions = original.fill(3, 2);
    var constructor = FSError.class.getDeclaredConstructor(Throwable.class);
    constructor.setAccessible(true);
    FSError full = constructor.newInstance(new IOException("No space left on device"));
    List<String> steps = new ArrayList<>();
    rollBack(SteppedFiles.watch(original.copyTo(folder.resolve("copy")).root(), steps::add));
    List<String> writes =
        steps.stream().filter(step -> step.startsWith("write ")).distinct().toList();
    assertThat(writes).anyMatch(step -> step.endsWith(".json"));

    for (String write : writes) {
      LocalTable table = original.copyTo(folder.resolve("copy"));
      PlanTable filling =
          SteppedFiles.watch(
              table.root(),
              step -> {
                if (step.equals(write)) {
                  throw full;
                }
              });
      assertThatThrownBy(() -> rollBack(filling))
          .as(write)
          .isInstanceOf(HotKeysException.class)
          .hasMessageContaining("No space left on device");
      assertThat(rollBack(table.reader()).restoredFrom())
          .as(write)
          .isEqualTo(versions.get(1).version());
      assertThat(table.readAll()).as(write).hasSize(4);
    }
  }

  private static PlanVersion rollBack(PlanTable table) {
    Publisher publisher = Publisher.open(table, LockSetting.AUTO);
    return publisher.rollBack(PLAN, new Rollback.Previous());
  }
}
