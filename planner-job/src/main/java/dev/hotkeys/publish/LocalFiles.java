package dev.hotkeys.publish;

import dev.hotkeys.lookup.PlanTable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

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
