package dev.hotkeys.publish;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.hudi.HudiTable.DataFile;
import dev.hotkeys.lookup.PlanTable;
import dev.hotkeys.lookup.VersionFile;
import dev.hotkeys.publish.Finding.Outcome;
import dev.hotkeys.schema.Manifest;
import dev.hotkeys.schema.VersionId;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Brings a plan's manifests into line with Hudi, which is the system of record. Finding suspects
 * needs neither Hudi nor the lock, so a healthy table costs only two listings and a few reads.
 */
final class Repair {
  private final PlanTable table;

  Repair(PlanTable table) {
    this.table = table;
  }

  /** Versions with a file or a manifest but not both, and any of the newest that does not read. */
  NavigableSet<VersionId> suspects(String plan, int toRead) throws IOException {
    List<VersionId> manifests = table.versions(plan).toList();
    Set<VersionId> files = DataFiles.listed(table, plan);
    NavigableSet<VersionId> suspects = new TreeSet<>(files);
    for (VersionId id : manifests) {
      if (!suspects.remove(id)) {
        suspects.add(id);
      }
    }
    manifests.stream().limit(toRead).filter(id -> !reads(id)).forEach(suspects::add);
    return suspects;
  }

  /** The caller holds the lock. A suspect may be a write that has finished since, or has failed. */
  List<Finding> mend(HudiTable hudi, NavigableSet<VersionId> suspects) throws IOException {
    Map<VersionId, DataFile> committed = DataFiles.committed(hudi, suspects);
    List<Finding> findings = new ArrayList<>();
    for (VersionId id : suspects) {
      if (reads(id)) {
        continue;
      }
      try {
        DataFile file = committed.get(id);
        Optional<Manifest> manifest = manifest(id);
        if (file != null) {
          findings.add(rebuild(id, file.path(), manifest));
        } else if (Manifests.exists(table, id)) {
          Manifests.remove(table, id);
          findings.add(new Finding(id, Outcome.REMOVED, "its data file is gone"));
        }
      } catch (HotKeysException newerFormat) {
        findings.add(new Finding(id, Outcome.UNREADABLE, newerFormat.problem()));
      }
    }
    return findings;
  }

  private Finding rebuild(VersionId id, String file, Optional<Manifest> old) throws IOException {
    Finding damaged = new Finding(id, Outcome.UNREADABLE, file + " is damaged");
    byte[] content = table.bytes(file);
    Manifest fresh = Manifest.of(id, file, content);
    if (old.isPresent()
        && old.get().file().equals(file)
        && old.get().fileCrc32() != fresh.fileCrc32()) {
      return damaged;
    }
    try {
      VersionFile.verify(id, content, table.hadoop());
    } catch (HotKeysException newerFormat) {
      throw newerFormat;
    } catch (IOException | RuntimeException e) { // Parquet has many ways to reject a file.
      return damaged;
    }
    String fault = Manifests.exists(table, id) ? "damaged" : "missing";
    Manifests.write(table, id, file, content);
    return new Finding(id, Outcome.REBUILT, "its manifest was " + fault);
  }

  private Optional<Manifest> manifest(VersionId id) throws IOException {
    try {
      return Optional.of(table.manifest(id));
    } catch (FileNotFoundException | JsonProcessingException useless) {
      return Optional.empty();
    }
  }

  private boolean reads(VersionId id) {
    try {
      table.content(id);
      return true;
    } catch (IOException | HotKeysException e) {
      return false;
    }
  }
}
