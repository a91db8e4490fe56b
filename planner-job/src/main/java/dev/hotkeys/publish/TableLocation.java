package dev.hotkeys.publish;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.format.TableRows;
import dev.hotkeys.internal.lookup.PlanTable;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Checks that a path is a hot-key table or is free for one, so that other data is never written
 * over.
 */
final class TableLocation {
  private static final String NAME = "hot_keys";
  private static final String PROPERTIES = ".hoodie/hoodie.properties";

  private TableLocation() {}

  static HudiTable.Definition definition(PlanTable table) {
    return new HudiTable.Definition(
        table.root().toString(),
        NAME,
        TableRows.avroSchema(),
        TableRows.RECORD_KEY,
        TableRows.PARTITION_COLUMNS);
  }

  /** Returns the table if it is ours or its path is free. */
  static PlanTable check(PlanTable table) throws IOException {
    if (table.files() instanceof RawLocalFileSystem local) {
      checkWritable(table, local.pathToFile(table.root()));
    }
    // In this order, because a table that is being created gets our folder before anything else.
    Optional<String> content = anyContent(table);
    Properties hudi = properties(table);
    if (table.files().exists(table.resolve(TableLayout.HOME))) {
      return table;
    }
    if (hudi.isEmpty()) {
      if (content.isPresent()) {
        throw occupied(table, "other data, such as " + content.get());
      }
    } else if (!NAME.equals(hudi.getProperty("hoodie.table.name"))
        || !String.join(",", TableRows.RECORD_KEY)
            .equals(hudi.getProperty("hoodie.table.recordkey.fields"))) {
      throw occupied(table, "another Hudi table, " + hudi.getProperty("hoodie.table.name"));
    }
    return table;
  }

  /** Marks the path as ours, so that a table whose creation was cut short is still recognized. */
  static void claim(PlanTable table) throws IOException {
    if (!table.files().mkdirs(table.resolve(TableLayout.HOME))) {
      throw new IOException(TableLayout.HOME + " cannot be created");
    }
  }

  private static void checkWritable(PlanTable table, File root) {
    File existing = root;
    while (!existing.exists() && existing.getParentFile() != null) {
      existing = existing.getParentFile();
    }
    if (!existing.isDirectory() || !existing.canWrite()) {
      throw HotKeysException.badInput(
          "Cannot write the table at %s: %s is %s"
              .formatted(table, existing, existing.isDirectory() ? "read-only" : "a file"),
          "Give the table a folder that this user may write to");
    }
  }

  private static Optional<String> anyContent(PlanTable table) throws IOException {
    try {
      return Stream.of(table.files().listStatus(table.root()))
          .map(entry -> entry.getPath().getName())
          .filter(name -> !name.startsWith(".") && !name.equals("lost+found"))
          .findFirst();
    } catch (FileNotFoundException absent) {
      return Optional.empty();
    }
  }

  private static Properties properties(PlanTable table) throws IOException {
    Properties properties = new Properties();
    if (table.files().exists(table.resolve(PROPERTIES))) {
      properties.load(new ByteArrayInputStream(table.bytes(PROPERTIES)));
    }
    return properties;
  }

  private static HotKeysException occupied(PlanTable table, String content) {
    return HotKeysException.badInput(
        table + " is not a hot-key table: it holds " + content,
        "Give the table a new or empty folder of its own");
  }
}
