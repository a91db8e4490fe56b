package dev.hotkeys.benchmarks.table;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.publish.LockSetting;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;

/**
 * Stops a publish at a chosen change to the file system, and checks that readers see the old
 * versions or those and the whole new one, and that the next run recovers. It throws if not.
 */
public final class CrashDrill {
  /** The state of the table before the publish. */
  public enum Start {
    NO_TABLE,
    ONE_VERSION,
    /** The publish has a dead writer's file to roll back. */
    AFTER_A_CRASH,
    /** The publish is the one that archives old commits. */
    FULL_TIMELINE
  }

  /** What became of the interrupted version. */
  public enum Fate {
    ROLLED_BACK,
    /** Committed, and readers saw it once the next run had written its manifest. */
    REPAIRED,
    ALREADY_VISIBLE
  }

  private static final int COMMITS_BEFORE_ARCHIVING = 30;

  private final LocalTable original;
  private final Path scratch;
  private final List<PlanVersion> before;

  public CrashDrill(Path folder, Start start) throws IOException {
    original = new LocalTable(folder.resolve(start + "-original"));
    scratch = folder.resolve(start + "-scratch");
    before =
        switch (start) {
          case NO_TABLE -> List.of();
          case ONE_VERSION, AFTER_A_CRASH -> original.fill(1, 3);
          case FULL_TIMELINE -> original.fill(COMMITS_BEFORE_ARCHIVING, 3);
        };
    if (start == Start.AFTER_A_CRASH) {
      publish(original, refusingFrom(steps().indexOf("rename to TIME.commit")));
    }
  }

  /** The changes that the publish makes when nothing stops it. */
  public List<String> steps() throws IOException {
    List<String> steps = new ArrayList<>();
    original.copyTo(scratch);
    PublishingProcess.run(SteppedFiles.watch(scratch, steps::add), LockSetting.AUTO);
    return steps;
  }

  /** Sends SIGKILL to a real publisher just before this step. */
  public Fate killAt(int step) throws IOException {
    LocalTable table = original.copyTo(scratch);
    try (ChildJvm publisher = PublishingProcess.frozenAt(table, "auto", step)) {
      publisher.nextLine();
    }
    return check(table);
  }

  /** Publishes on storage that refuses some steps. */
  public Fate fail(SteppedFiles.Watcher storage) throws IOException {
    LocalTable table = original.copyTo(scratch);
    boolean reportedSuccess = publish(table, storage);
    Fate fate = check(table);
    require(reportedSuccess == (fate == Fate.ALREADY_VISIBLE), "it misreported being " + fate);
    return fate;
  }

  /** Refuses the step of this number and all after it, as a lost disk would. */
  public static SteppedFiles.Watcher refusingFrom(int step) {
    return refusing(number -> number >= step);
  }

  /** Refuses only the step of this number, as a full disk, which still renames, might. */
  public static SteppedFiles.Watcher refusingOnly(int step) {
    return refusing(number -> number == step);
  }

  private static SteppedFiles.Watcher refusing(IntPredicate refused) {
    AtomicInteger steps = new AtomicInteger();
    return name -> {
      if (refused.test(steps.getAndIncrement())) {
        throw new IOException("No space left on device");
      }
    };
  }

  private static boolean publish(LocalTable table, SteppedFiles.Watcher storage) {
    try {
      PublishingProcess.run(SteppedFiles.watch(table.root(), storage), LockSetting.AUTO);
      return true;
    } catch (HotKeysException e) {
      return false;
    }
  }

  private Fate check(LocalTable table) throws IOException {
    int seen = added(table.readAll());
    require(seen <= 1, "readers see " + seen + " new versions");

    PlanVersion next = PublishingProcess.run(table.reader(), LockSetting.AUTO);
    List<PlanVersion> after = table.readAll();
    int kept = added(after) - 1;
    require(after.get(0).equals(next), "the next run's version is not the newest");
    require(kept >= seen && kept <= 1, "readers saw " + seen + " new versions, and then " + kept);
    require(table.files(".parquet").size() == after.size(), "a failed write's file is left");
    for (Path commit : table.files(".commit")) {
      require(PlanJson.MAPPER.readTree(commit.toFile()).has("operationType"), "a commit is torn");
    }
    return seen == 1 ? Fate.ALREADY_VISIBLE : kept == 1 ? Fate.REPAIRED : Fate.ROLLED_BACK;
  }

  /** How many whole new versions there are on top of the old ones. */
  private int added(List<PlanVersion> versions) {
    int added = versions.size() - before.size();
    require(
        added >= 0 && versions.subList(added, versions.size()).equals(before),
        "an old version is lost or changed");
    for (PlanVersion version : versions.subList(0, added)) {
      require(version.publishedAs("").equals(PublishingProcess.VERSION), "a version is partial");
    }
    return added;
  }

  private static void require(boolean condition, String fault) {
    if (!condition) {
      throw new IllegalStateException("After an interrupted publish, " + fault);
    }
  }
}
