package dev.hotkeys.hudi;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;

/**
 * A copy-on-write Hudi table whose files are only ever added or removed whole.
 *
 * <p>It takes no lock. The caller must be the only writer during each call, because a write first
 * rolls back whatever other write it finds unfinished.
 */
public interface HudiTable {

  /**
   * What a table is created with.
   *
   * @param location a qualified Hadoop path
   * @param avroSchema a flat record, as JSON
   */
  record Definition(
      String location,
      String name,
      String avroSchema,
      List<String> recordKey,
      List<String> partitionColumns) {}

  /**
   * A committed Parquet file, which is a file group of its own.
   *
   * @param instant the time of its commit in UTC, as {@code yyyyMMddHHmmssSSS}
   */
  record DataFile(String partition, String name, String fileGroup, String instant, long bytes) {
    /** Relative to the table. */
    public String path() {
      return partition + "/" + name;
    }
  }

  /** Loads Hudi, once in a JVM. It neither reads nor writes the table. */
  static HudiTable open(Configuration hadoop, Definition definition) {
    return HudiClassLoader.open(hadoop, definition);
  }

  /**
   * Adds one file in one commit, and creates the table first if it must.
   *
   * @param rowsAt gives the rows for the commit's instant, which is later than all before it
   */
  DataFile insert(String partition, Function<String, List<Map<String, Object>>> rowsAt)
      throws IOException;

  /** The files of these partitions that Hudi's readers see. */
  List<DataFile> committedFiles(Collection<String> partitions) throws IOException;

  /** Takes files out of the table in one commit, and then deletes them. */
  void remove(Collection<DataFile> files) throws IOException;

  /** Finishes an interrupted removal, and archives old commits to keep the timeline short. */
  void tidy() throws IOException;
}
