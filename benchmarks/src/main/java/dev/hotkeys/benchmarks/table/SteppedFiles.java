package dev.hotkeys.benchmarks.table;

import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.publish.LocalFiles;
import java.io.File;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system, which announces each change before it makes it. One user at a time. */
public final class SteppedFiles extends LocalFiles {
  /** Hears of a change, and may throw or never return. */
  public interface Watcher {
    void before(String step) throws IOException;
  }

  private static volatile Watcher watcher = step -> {};

  public static PlanTable watch(java.nio.file.Path table, Watcher newWatcher) {
    watcher = newWatcher;
    Configuration hadoop = new Configuration();
    hadoop.set("fs.file.impl", SteppedFiles.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    // Small, so that a write can fail before the file is closed.
    hadoop.setInt("io.file.buffer.size", 512);
    return PlanTable.open(hadoop, table.toString());
  }

  @Override
  protected boolean mkOneDirWithMode(Path path, File folder, FsPermission permission)
      throws IOException {
    if (!folder.exists()) {
      announce("make", path);
    }
    return super.mkOneDirWithMode(path, folder, permission);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    announce("rename to", to);
    return super.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (pathToFile(path).exists()) {
      announce("delete", path);
    }
    return super.delete(path, recursive);
  }

  /** This stream is below Hadoop's buffer, so each write to it is a system call. */
  @Override
  protected OutputStream createOutputStreamWithMode(
      Path path, boolean append, FsPermission permission) throws IOException {
    announce("create", path);
    return new FilterOutputStream(super.createOutputStreamWithMode(path, append, permission)) {
      private boolean begun;

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        int half = 0;
        if (!begun) {
          announce("write", path);
          // A kill cannot tear a manifest, which is one write of less than a page.
          if (!path.getName().endsWith(".json")) {
            half = length / 2;
            out.write(bytes, offset, half);
            announce("finish", path);
          }
          begun = true;
        }
        out.write(bytes, offset + half, length - half);
      }
    };
  }

  private static void announce(String verb, Path path) throws IOException {
    String name =
        path.getName()
            .replaceAll("\\p{XDigit}{8}(-\\p{XDigit}+){4}[-\\d]*(_0-0-0)?", "ID")
            .replaceAll("\\d{17}", "TIME");
    synchronized (SteppedFiles.class) {
      watcher.before(verb + " " + name);
    }
  }
}
