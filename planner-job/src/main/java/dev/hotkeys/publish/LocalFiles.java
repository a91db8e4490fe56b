package dev.hotkeys.publish;

import dev.hotkeys.internal.lookup.PlanTable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import org.apache.commons.io.output.ProxyOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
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
    OutputStream file = super.create(path, overwrite, buffer, copies, block, progress);
    return new FSDataOutputStream(
        new ProxyOutputStream(file) {
          private @Nullable IOException failure;

          @Override
          protected void handleIOException(IOException e) throws IOException {
            failure = e;
            throw e;
          }

          @Override
          public void close() throws IOException {
            super.close();
            if (failure != null) {
              throw new IOException(path + " is incomplete", failure);
            }
          }
        },
        null);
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
