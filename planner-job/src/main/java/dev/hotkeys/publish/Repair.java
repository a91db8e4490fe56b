package dev.hotkeys.publish;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.hudi.HudiTable.DataFile;
import dev.hotkeys.internal.format.Manifest;
import dev.hotkeys.internal.format.Secrets;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.internal.lookup.VersionFile;
import dev.hotkeys.publish.RepairResult.Action;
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
 * Makes a plan's manifests agree with Hudi's commits, which are authoritative. The search for
 * suspect versions needs neither Hudi nor the lock, so a healthy table costs only two listings and
 * a few reads.
 */
record Repair(PlanTable table) {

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
  List<RepairResult> fix(HudiTable hudi, NavigableSet<VersionId> suspects) throws IOException {
    Map<VersionId, DataFile> committed = DataFiles.committed(hudi, suspects);
    List<RepairResult> findings = new ArrayList<>();
    for (VersionId id : suspects) {
      if (reads(id)) {
        continue;
      }
      DataFile file = committed.get(id);
      try {
        Optional<Manifest> old = manifest(id);
        if (file != null) {
          findings.add(rebuild(id, file.path(), old));
        } else if (Manifests.exists(table, id)) {
          Manifests.remove(table, id);
          findings.add(new RepairResult(id, Action.REMOVED, "its data file is gone"));
        }
      } catch (HotKeysException newerFormat) {
        findings.add(new RepairResult(id, Action.UNREADABLE, newerFormat.problem()));
      } catch (IOException e) { // One bad version must not stop tonight's run.
        findings.add(new RepairResult(id, Action.UNREADABLE, Secrets.redact(e.toString())));
      }
    }
    return findings;
  }

  /** Writes a manifest only if the file parses and matches the old manifest's checksum, if any. */
  private RepairResult rebuild(VersionId id, String file, Optional<Manifest> old)
      throws IOException {
    byte[] content = table.bytes(file);
    long checksum = Manifest.of(id, file, content).fileCrc32();
    if (old.filter(was -> was.file().equals(file) && was.fileCrc32() != checksum).isPresent()
        || !parses(id, content)) {
      return new RepairResult(id, Action.UNREADABLE, "its data file is damaged: " + file);
    }
    String fault = Manifests.exists(table, id) ? "damaged" : "missing";
    Manifests.write(table, id, file, content);
    return new RepairResult(id, Action.REBUILT, "its manifest was " + fault);
  }

  private boolean parses(VersionId id, byte[] content) {
    try {
      VersionFile.parse(id, content);
      return true;
    } catch (IOException damaged) {
      return false;
    }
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
