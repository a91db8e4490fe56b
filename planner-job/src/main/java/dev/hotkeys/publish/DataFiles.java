package dev.hotkeys.publish;

import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.hudi.HudiTable.DataFile;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.VersionId;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;

/** Finds a plan's versions by their Parquet files, without reading the manifests. */
final class DataFiles {
  private static final String PLAN_FOLDER = "plan=";
  private static final Pattern NAME =
      Pattern.compile("data_date=(\\d{4}-\\d\\d-\\d\\d)/[^./][^/]*_(\\d{17})\\.parquet");

  private DataFiles() {}

  /** The plans that have a folder of data. */
  static List<String> plans(PlanTable table) throws IOException {
    if (!table.files().exists(table.root())) {
      return List.of();
    }
    return Stream.of(table.files().listStatus(table.root()))
        .map(entry -> entry.getPath().getName())
        .filter(name -> name.startsWith(PLAN_FOLDER))
        .map(name -> name.substring(PLAN_FOLDER.length()))
        .filter(TableLayout::isPlanName)
        .toList();
  }

  /** Every version that has a file, those of failed writes included. It needs no Hudi. */
  static Set<VersionId> listed(PlanTable table, String plan) throws IOException {
    Path folder = table.resolve(TableLayout.partitions(plan));
    Set<VersionId> versions = new HashSet<>();
    try {
      for (var files = table.files().listFiles(folder, true); files.hasNext(); ) {
        Path file = files.next().getPath();
        String name = file.getParent().getName() + "/" + file.getName();
        TableLayout.parseName(plan, NAME.matcher(name)).ifPresent(versions::add);
      }
    } catch (FileNotFoundException absent) {
      // The plan is new, or a writer has just removed a folder. Callers check the result with Hudi.
      return versions;
    }
    return versions;
  }

  /** The files of those of these versions that are committed and have not expired. */
  static Map<VersionId, DataFile> committed(HudiTable hudi, Collection<VersionId> versions)
      throws IOException {
    Map<String, VersionId> partitions = new HashMap<>();
    versions.forEach(id -> partitions.put(TableLayout.partition(id.plan(), id.date()), id));
    Map<VersionId, DataFile> files = new HashMap<>();
    for (DataFile file : hudi.committedFiles(partitions.keySet())) {
      VersionId sibling = Objects.requireNonNull(partitions.get(file.partition()));
      files.put(new VersionId(sibling.plan(), sibling.date(), file.instant()), file);
    }
    files.keySet().retainAll(new HashSet<>(versions));
    return files;
  }
}
