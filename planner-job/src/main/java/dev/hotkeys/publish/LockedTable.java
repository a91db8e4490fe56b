package dev.hotkeys.publish;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.internal.lookup.PlanTable;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Wraps a Hudi table in checks that this writer still holds the lock, which a long pause can cost
 * it. The lock is checked before each step that changes Hudi's timeline, and after each step whose
 * result goes into a manifest.
 */
record LockedTable(HudiTable hudi, TableLock.Hold hold, PlanTable table) implements HudiTable {

  @Override
  public DataFile insert(String partition, Function<String, List<Map<String, Object>>> rowsAt)
      throws IOException {
    check();
    DataFile file =
        hudi.insert(
            partition,
            instant -> {
              // From here on, another writer rolls the instant back, and Hudi refuses to commit it.
              check();
              return rowsAt.apply(instant);
            });
    check();
    return file;
  }

  @Override
  public List<DataFile> committedFiles(Collection<String> partitions) throws IOException {
    List<DataFile> files = hudi.committedFiles(partitions);
    check();
    return files;
  }

  @Override
  public void remove(Collection<DataFile> files) throws IOException {
    check();
    hudi.remove(files);
  }

  @Override
  public void tidy() throws IOException {
    check();
    hudi.tidy();
  }

  private void check() {
    try {
      hold.check();
    } catch (IOException e) {
      throw HotKeysException.failed(
          "This writer has lost the lock of the table at %s, as happens after a minute's pause or disconnection"
              .formatted(table),
          "Run again, which also rolls back or completes this write",
          e);
    }
  }
}
