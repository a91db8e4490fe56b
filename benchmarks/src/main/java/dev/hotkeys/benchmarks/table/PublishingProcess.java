package dev.hotkeys.benchmarks.table;

import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.publish.LockSetting;
import dev.hotkeys.publish.Publisher;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;

/** What {@code hotkeys plan} does to the table, in a process of its own and without the scan. */
public final class PublishingProcess {
  /** What each of its publishes adds. */
  public static final PlanVersion VERSION = Versions.version(Versions.DAY, 50);

  private PublishingProcess() {}

  /** Starts publishers together, and returns the numbers of the versions that they report. */
  public static List<String> race(String table, String lock, int processes, int versionsEach)
      throws IOException {
    List<ChildJvm> children = new ArrayList<>();
    try {
      for (int i = 0; i < processes; i++) {
        children.add(start(table, lock, versionsEach, -1));
      }
      List<String> versions = new ArrayList<>();
      for (ChildJvm child : children) {
        versions.addAll(child.finish());
      }
      return versions;
    } finally {
      children.forEach(ChildJvm::close);
    }
  }

  /** Starts a publisher that prints the step of this number and freezes, with the lock held. */
  public static ChildJvm frozenAt(LocalTable table, String lock, int step) throws IOException {
    return start(table.root().toString(), lock, 1, step);
  }

  /** One run of the planner. */
  public static PlanVersion run(PlanTable table, LockSetting lock) {
    Publisher publisher = Publisher.open(table, lock);
    publisher.repair(Versions.PLAN);
    return publisher.publish(VERSION);
  }

  private static ChildJvm start(String table, String lock, int versions, int step)
      throws IOException {
    return new ChildJvm(ChildJvm.QUICK_START, PublishingProcess.class, table, lock, versions, step);
  }

  public static void main(String[] arguments) {
    int freezeAt = Integer.parseInt(arguments[3]);
    AtomicInteger steps = new AtomicInteger();
    PlanTable table =
        freezeAt < 0
            ? PlanTable.open(new Configuration(), arguments[0])
            : SteppedFiles.watch(
                Path.of(arguments[0]),
                step -> {
                  if (steps.getAndIncrement() == freezeAt) {
                    ChildJvm.freeze(step);
                  }
                });
    for (int i = Integer.parseInt(arguments[2]); i > 0; i--) {
      System.out.println(run(table, LockSetting.parse(arguments[1])).version());
    }
  }
}
