package dev.hotkeys.publish;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.viewfs.ViewFileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.slf4j.LoggerFactory;

/** Lets one writer at a time into a table. Every kind frees itself when its holder dies. */
interface TableLock {
  String FILE = TableLayout.HOME + "/lock";

  /** An acquired lock. Closing it releases the lock. */
  interface Hold extends Closeable {
    /** Fails if the lock has run out, as a lease or a session does while its holder is paused. */
    default void check() throws IOException {}
  }

  /** Waits about this long at most. */
  Optional<Hold> tryAcquire(Duration wait) throws IOException, InterruptedException;

  /** Fails now, and not at the first write, if the setting cannot lock this table. */
  static TableLock of(PlanTable table, LockSetting setting) throws IOException {
    if (setting instanceof LockSetting.ZooKeeper address) {
      return ZooKeeperLock.reach(address);
    }
    if (setting instanceof LockSetting.SingleWriter) {
      return wait -> Optional.of(() -> {});
    }
    PlanTable stored =
        table.files() instanceof ViewFileSystem view
            ? PlanTable.open(table.hadoop(), mountTarget(view, table.root()).toString())
            : table;
    Path file = stored.resolve(FILE);
    if (stored.files() instanceof RawLocalFileSystem local) {
      return new LocalLock(local.pathToFile(file).toPath());
    }
    if (stored.files() instanceof DistributedFileSystem hdfs) {
      return new LeaseLock(hdfs, file);
    }
    throw HotKeysException.badInput(
        "The table at %s needs a lock setting, because %s cannot lock a file"
            .formatted(table, file.toUri().getScheme()),
        "Set hotkeys.lock (or --lock) to single-writer if only one process writes the table at a"
            + " time, or else to zookeeper://HOST:2181/PATH");
  }

  /** Where a view stores a path, which need not exist yet. */
  private static Path mountTarget(ViewFileSystem view, Path path) throws IOException {
    return path.isRoot() || view.exists(path)
        ? view.resolvePath(path)
        : new Path(mountTarget(view, path.getParent()), path.getName());
  }

  default Hold acquire(PlanTable table, Duration patience) throws IOException {
    try {
      Duration quiet = patience.dividedBy(60);
      Optional<Hold> held = tryAcquire(quiet);
      if (held.isEmpty()) {
        LoggerFactory.getLogger(TableLock.class).info("Waiting for another writer of {}", table);
        held = tryAcquire(patience.minus(quiet));
      }
      return held.orElseThrow(
          () ->
              HotKeysException.failed(
                  "Another writer has kept the table at %s locked for %s s"
                      .formatted(table, patience.toSeconds()),
                  "Let it finish or stop it, and run again; the lock ends with its process"));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted while waiting for the lock", e);
    }
  }
}
