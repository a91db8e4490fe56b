package dev.hotkeys.benchmarks.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.VersionSelector;
import dev.hotkeys.publish.LockSetting;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Ways to harm the newest of two versions, and what a job should get before and after a repair. */
public enum Damage {
  MANIFEST_REMOVED(Gets.OLDER_VERSION, Gets.THE_VERSION),
  MANIFEST_EMPTIED(Gets.OLDER_VERSION, Gets.THE_VERSION),
  MANIFEST_CUT_SHORT(Gets.NO_PLAN, Gets.THE_VERSION),
  MANIFEST_OVERWRITTEN(Gets.NO_PLAN, Gets.THE_VERSION),
  DATA_REMOVED(Gets.NO_PLAN, Gets.OLDER_VERSION),
  DATA_CUT_SHORT(Gets.NO_PLAN, Gets.NO_PLAN),
  DATA_BIT_FLIPPED(Gets.NO_PLAN, Gets.NO_PLAN),
  DATA_BIT_FLIPPED_AND_MANIFEST_REMOVED(Gets.OLDER_VERSION, Gets.OLDER_VERSION);

  /** What a lookup returns. With no plan, a job runs as plain Spark and logs why. */
  public enum Gets {
    THE_VERSION,
    OLDER_VERSION,
    NO_PLAN,
    SOMETHING_ELSE
  }

  /** What a job got at once, after the next run's repair, and whether that run's version read. */
  public record Outcome(Gets atOnce, Gets afterRepair, boolean nextVersionReads) {}

  private final Gets atOnce;
  private final Gets afterRepair;

  Damage(Gets atOnce, Gets afterRepair) {
    this.atOnce = atOnce;
    this.afterRepair = afterRepair;
  }

  public Outcome expected() {
    return new Outcome(atOnce, afterRepair, true);
  }

  /** Builds a table in a new folder, harms it, and lets the planner run again. */
  public Outcome drill(Path folder) throws IOException {
    LocalTable table = new LocalTable(folder);
    List<PlanVersion> versions = table.fill(2, 200);
    inflict(table, versions.get(0));
    Gets first = lookUp(table, versions);
    table.repair();
    Gets second = lookUp(table, versions);
    PlanVersion next = PublishingProcess.run(table.reader(), LockSetting.AUTO);
    return new Outcome(first, second, lookUp(table, List.of(next)) == Gets.THE_VERSION);
  }

  public void inflict(LocalTable table, PlanVersion version) throws IOException {
    Path manifest = table.manifest(version);
    Path data = table.dataFile(version);
    switch (this) {
      case MANIFEST_REMOVED -> Files.delete(manifest);
      case MANIFEST_EMPTIED -> Files.write(manifest, new byte[0]);
      case MANIFEST_CUT_SHORT -> cutShort(manifest);
      case MANIFEST_OVERWRITTEN -> Files.write(manifest, "[null]".getBytes(UTF_8));
      case DATA_REMOVED -> Files.delete(data);
      case DATA_CUT_SHORT -> cutShort(data);
      case DATA_BIT_FLIPPED -> flipBit(data);
      case DATA_BIT_FLIPPED_AND_MANIFEST_REMOVED -> {
        flipBit(data);
        Files.delete(manifest);
      }
    }
  }

  private static void cutShort(Path file) throws IOException {
    byte[] content = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(content, content.length / 2));
  }

  /** In Hudi's own columns, which come first and which no lookup decodes. */
  private static void flipBit(Path file) throws IOException {
    byte[] content = Files.readAllBytes(file);
    content[400] ^= 1;
    Files.write(file, content);
  }

  private static Gets lookUp(LocalTable table, List<PlanVersion> newestFirst) {
    try {
      int place =
          newestFirst.indexOf(VersionSelector.forDate(table.reader(), Versions.PLAN, Versions.DAY));
      return place < 0 ? Gets.SOMETHING_ELSE : place == 0 ? Gets.THE_VERSION : Gets.OLDER_VERSION;
    } catch (HotKeysException unreadable) {
      return Gets.NO_PLAN;
    }
  }
}
