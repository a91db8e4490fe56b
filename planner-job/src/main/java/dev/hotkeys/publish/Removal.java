package dev.hotkeys.publish;

import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.hudi.HudiTable.DataFile;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The versions that an {@link Expiry} chose, and their removal. They are gone once Hudi's commit is
 * complete; if the writer dies before that, the next repair brings their manifests back.
 *
 * @param versions oldest first
 * @param files of those versions that still have one
 */
public record Removal(List<VersionId> versions, Map<VersionId, DataFile> files) {

  /** Includes versions that have lost their manifest, which a repair would otherwise bring back. */
  static Removal choose(PlanTable table, HudiTable hudi, String plan, Expiry expiry)
      throws IOException {
    List<VersionId> visible = table.versions(plan).toList();
    Map<VersionId, DataFile> files = DataFiles.committed(hudi, DataFiles.listed(table, plan));
    NavigableSet<VersionId> all = new TreeSet<>(files.keySet());
    all.addAll(visible);
    NavigableSet<VersionId> chosen = new TreeSet<>();
    if (!all.isEmpty()) {
      chosen.addAll(expiry.choose(new ArrayList<>(all.descendingSet())));
      VersionId.current(all.descendingSet().stream()).ifPresent(chosen::remove);
      VersionId.current(visible.stream()).ifPresent(chosen::remove);
    }
    files.keySet().retainAll(chosen);
    return new Removal(List.copyOf(chosen), files);
  }

  /** The size of a version's data file. */
  public long bytes(VersionId id) {
    DataFile file = files.get(id);
    return file == null ? 0 : file.bytes();
  }

  /** Manifests go first, oldest first, so no reader meets a missing file or a superseded plan. */
  void carryOut(PlanTable table, HudiTable hudi) throws IOException {
    for (VersionId id : versions) {
      Manifests.remove(table, id);
    }
    Manifests.removeEmptyMonths(table, versions);
    if (!files.isEmpty()) {
      hudi.remove(files.values());
    }
    hudi.tidy();
  }
}
