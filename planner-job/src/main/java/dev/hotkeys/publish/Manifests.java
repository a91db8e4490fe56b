package dev.hotkeys.publish;

import dev.hotkeys.internal.format.Manifest;
import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.fs.Path;

/** Writes and removes manifests. The caller holds the table's lock. */
final class Manifests {
  private Manifests() {}

  /** One write in place and no rename: readers see no file, an empty one or all of it. */
  static void write(PlanTable table, VersionId id, String file, byte[] content) throws IOException {
    byte[] json = PlanJson.MAPPER.writeValueAsBytes(Manifest.of(id, file, content));
    try (OutputStream out = table.files().create(path(table, id), true)) {
      out.write(json);
    }
  }

  static boolean exists(PlanTable table, VersionId id) throws IOException {
    return table.files().exists(path(table, id));
  }

  static void remove(PlanTable table, VersionId id) throws IOException {
    if (!table.files().delete(path(table, id), false) && exists(table, id)) {
      throw new IOException("the manifest of " + id + " cannot be deleted");
    }
  }

  /** Lookups list months until they find a version, so empty ones would slow them. */
  static void removeEmptyMonths(PlanTable table, List<VersionId> removed) throws IOException {
    for (Path month : removed.stream().map(id -> path(table, id).getParent()).distinct().toList()) {
      if (table.files().exists(month) && table.files().listStatus(month).length == 0) {
        table.files().delete(month, false);
      }
    }
  }

  private static Path path(PlanTable table, VersionId id) {
    return table.resolve(TableLayout.manifest(id));
  }
}
