package dev.hotkeys.diagnose;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.hotkeys.diagnose.log.LoggedStage;
import dev.hotkeys.diagnose.plan.Fragment;
import dev.hotkeys.diagnose.plan.Shuffle;
import dev.hotkeys.metrics.Task;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * One partition of a stage, with all attempts at it.
 *
 * @param inferredBytes its size by subtraction, if no attempt finished; else 0
 */
record Load(int partition, List<Task> attempts, long inferredBytes) {
  static final double HEAVY_GC_SHARE = 0.3;

  /**
   * A task that takes its executor down reports nothing, nor does one that is still running. But
   * once nearly all others are done, it must hold the part of the shuffle that they did not read.
   */
  static List<Load> of(LoggedStage stage, Optional<Fragment> fragment) {
    List<Load> loads =
        stage.tasks().stream()
            .collect(groupingBy(Task::partition, TreeMap::new, toList()))
            .entrySet()
            .stream()
            .map(attempts -> new Load(attempts.getKey(), List.copyOf(attempts.getValue()), 0))
            .toList();
    List<Load> finished = loads.stream().filter(Load::finished).toList();
    int open = stage.partitions() - finished.size();
    // A lost executor takes shuffle files with it, and so keeps bystanders from finishing too.
    boolean repeated = loads.stream().anyMatch(load -> !load.finished() && load.ownFailures() > 1);
    int mostOpen = Math.max(2, stage.partitions() / (repeated ? 2 : 10));
    if (fragment.isEmpty() || finished.isEmpty() || open > mostOpen) {
      return loads;
    }
    long unread = fragment.get().shuffles().stream().mapToLong(Shuffle::unreadBytes).sum();
    long mean =
        finished.stream().mapToLong(load -> load.most(Task::shuffleReadBytes)).sum()
            / finished.size();
    long inferred = unread - (open - 1) * mean;
    Optional<Load> stuck =
        loads.stream()
            .filter(load -> !load.finished() && inferred >= unread / 4)
            .max(Comparator.comparingLong(Load::ownFailures).thenComparingLong(Load::millis));
    return loads.stream()
        .map(
            load ->
                stuck.filter(it -> it.partition() == load.partition()).isPresent()
                    ? new Load(load.partition(), load.attempts(), inferred)
                    : load)
        .toList();
  }

  /** The attempts but for those that failed only because another task's output was gone. */
  List<Task> ownAttempts() {
    return attempts.stream().filter(task -> !"FetchFailed".equals(task.failure())).toList();
  }

  long ownFailures() {
    return ownAttempts().stream().filter(Task::failed).count();
  }

  boolean finished() {
    return attempts.stream().anyMatch(Task::succeeded);
  }

  long most(ToLongFunction<Task> measure) {
    long most = 0;
    for (Task attempt : attempts) {
      most = Math.max(most, measure.applyAsLong(attempt));
    }
    return most;
  }

  long millis() {
    return most(Task::millis);
  }

  long bytes() {
    return Math.max(inferredBytes, most(Task::bytesRead));
  }

  long rows() {
    return most(Task::rowsRead);
  }

  boolean lacksMemory() {
    return most(Task::spillBytes) > 0
        || Judge.ratio(most(Task::gcMillis), millis()) >= HEAVY_GC_SHARE;
  }

  /** Whether most of its data comes from a shuffle. */
  boolean isShuffled() {
    return Math.max(inferredBytes, most(Task::shuffleReadBytes)) > most(Task::inputBytes);
  }
}
