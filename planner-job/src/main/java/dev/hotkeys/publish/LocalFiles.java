package dev.hotkeys.publish;

import dev.hotkeys.internal.lookup.PlanTable;
import java.io.FileNotFoundException;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import org.apache.commons.io.function.IORunnable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's local file system, without the {@code chmod} process that it starts for each new file
 * and the {@code ls} process for each listed one when its native library is missing.
 */
public class LocalFiles extends RawLocalFileSystem {
  private static final long BLOCK_BYTES = 32 << 20;

  /** The same table on this file system, if it was on Hadoop's own local one. */
  static PlanTable speedUp(PlanTable table) {
    if (table.files().getClass() != RawLocalFileSystem.class) {
      return table;
    }
    Configuration hadoop = new Configuration(table.hadoop());
    hadoop.setClassLoader(LocalFiles.class.getClassLoader());
    hadoop.set("fs.file.impl", LocalFiles.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    return PlanTable.open(hadoop, table.root().toString());
  }

  @Override
  public String getScheme() {
    return "file";
  }

  /** New files keep the permissions that the process's umask gave them. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}

  /**
   * A file with a failed write fails to close too, as on HDFS. Hudi renames a commit into place
   * whenever it has closed, so a full disk would otherwise commit a torn one.
   */
  @Override
  public FSDataOutputStream create(
      Path path, boolean overwrite, int buffer, short copies, long block, Progressable progress)
      throws IOException {
    return new FSDataOutputStream(
        new CheckedOutput(super.create(path, overwrite, buffer, copies, block, progress)), null);
  }

  /** Turns the {@link FSError} of a failed write into an exception, and repeats it on closing. */
  private static final class CheckedOutput extends FilterOutputStream {
    private @Nullable IOException failure;

    CheckedOutput(OutputStream file) {
      super(file);
    }

    @Override
    public void write(int value) throws IOException {
      checked(() -> out.write(value));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      checked(() -> out.write(bytes, offset, length));
    }

    @Override
    public void flush() throws IOException {
      checked(out::flush);
    }

    @Override
    public void close() throws IOException {
      checked(out::close);
      if (failure != null) {
        throw new IOException("the file is incomplete", failure);
      }
    }

    private void checked(IORunnable write) throws IOException {
      try {
        write.run();
      } catch (IOException | FSError e) {
        failure = new IOException(e);
        throw failure;
      }
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    try {
      var file = Files.readAttributes(pathToFile(path).toPath(), BasicFileAttributes.class);
      return new FileStatus(
          file.size(),
          file.isDirectory(),
          1,
          BLOCK_BYTES,
          file.lastModifiedTime().toMillis(),
          makeQualified(path));
    } catch (NoSuchFileException e) {
      throw new FileNotFoundException(path + " does not exist");
    }
  }
}
