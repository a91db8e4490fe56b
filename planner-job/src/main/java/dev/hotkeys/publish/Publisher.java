package dev.hotkeys.publish;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.hudi.HudiTable.DataFile;
import dev.hotkeys.lookup.PlanTable;
import dev.hotkeys.lookup.Secrets;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.TableLayout;
import dev.hotkeys.schema.TableRows;
import dev.hotkeys.schema.VersionId;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to a hot-key table. A version is one Hudi commit and then one manifest, both under the
 * table's lock. Readers see it when the manifest is whole; if the writer dies between the two, the
 * next {@link #repair} writes the manifest.
 */
public final class Publisher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  /** Well above the minute in which HDFS and ZooKeeper give up on a dead holder. */
  private static final Duration LOCK_PATIENCE = Duration.ofMinutes(5);

  /** The newest versions, which are those that jobs read, are checked on every run. */
  private static final int VERSIONS_TO_CHECK = 3;

  private final PlanTable table;
  private final TableLock lock;
  private final CompletableFuture<HudiTable> loading;

  private Publisher(PlanTable table, TableLock lock) {
    this.table = table;
    this.lock = lock;
    this.loading =
        CompletableFuture.supplyAsync(
            () -> HudiTable.open(table.hadoop(), TableLocation.definition(table)),
            task -> {
              Thread thread = new Thread(task, "hotkeys-load-hudi");
              thread.setDaemon(true);
              thread.start();
            });
  }

  /**
   * Checks that the table can be locked and that its path holds nothing else, and starts to load
   * Hudi in the background. It writes nothing.
   */
  public static Publisher open(PlanTable table, LockSetting setting) {
    PlanTable fast = LocalFiles.speedUp(table);
    TableLock lock = TableLock.of(fast, setting);
    try {
      TableLocation.check(fast);
    } catch (IOException e) {
      throw failure("open", table, e);
    }
    return new Publisher(fast, lock);
  }

  /** Adds a version, and returns it with its number. */
  public PlanVersion publish(PlanVersion unpublished) {
    return locked("publish to", hudi -> commit(hudi, unpublished));
  }

  /** Rebuilds a plan's missing manifests, checks its newest versions, and logs what it finds. */
  public void repair(String plan) {
    for (Finding found : repair(plan, VERSIONS_TO_CHECK)) {
      LOG.warn(
          "{}, {}: {}",
          new VersionId(plan, found.date(), found.version()),
          found.outcome(),
          found.reason());
    }
  }

  /** As {@link #repair(String)}, but checks every version. Oldest first. */
  public List<Finding> repairAll(String plan) {
    return repair(plan, Integer.MAX_VALUE);
  }

  /** Waits for Hudi to finish loading, so that no thread outlives the publisher. */
  @Override
  public void close() {
    loading.handle((hudi, failure) -> true).join();
  }

  private List<Finding> repair(String plan, int toRead) {
    Repair repair = new Repair(table);
    try {
      NavigableSet<VersionId> suspects = repair.suspects(plan, toRead);
      return suspects.isEmpty() ? List.of() : locked("repair", hudi -> repair.mend(hudi, suspects));
    } catch (IOException e) {
      throw failure("repair", table, e);
    }
  }

  private PlanVersion commit(HudiTable hudi, PlanVersion unpublished) throws IOException {
    DataFile file =
        hudi.insert(
            TableLayout.partition(unpublished.plan(), unpublished.date()),
            instant -> TableRows.toRows(unpublished.publishedAs(instant)));
    PlanVersion published = unpublished.publishedAs(file.instant());
    Manifests.write(table, published.id(), file.path(), table.bytes(file.path()));
    try {
      hudi.tidy();
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "Old commits of {} were not archived; the next run tries again: {}", table, cause(e));
    }
    return published;
  }

  private interface Work<T> {
    T run(HudiTable hudi) throws IOException;
  }

  private <T> T locked(String verb, Work<T> work) {
    try {
      HudiTable hudi = loading.join();
      try (Closeable unused = lock.acquire(table, LOCK_PATIENCE)) {
        return work.run(hudi);
      }
    } catch (HotKeysException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw failure(verb, table, e);
    }
  }

  private static HotKeysException failure(String verb, PlanTable table, Exception e) {
    return HotKeysException.failed(
        "Cannot %s the table at %s: %s".formatted(verb, table, cause(e)),
        "Check that it is reachable, has space and that this user may write to it, and run again",
        e);
  }

  private static String cause(Throwable thrown) {
    return thrown.getCause() != null
        ? cause(thrown.getCause())
        : Secrets.redact(thrown.toString().lines().findFirst().orElse(""));
  }
}
