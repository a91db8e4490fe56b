package dev.hotkeys.metrics;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToLongFunction;

/** A stage, with every attempt at its tasks, failed ones included. */
public record Stage(int id, String name, List<Task> tasks) {

  public Stage {
    tasks = List.copyOf(tasks);
  }

  public List<Task> succeeded() {
    return tasks.stream().filter(Task::succeeded).toList();
  }

  /** A measure over the attempts that succeeded. */
  public Distribution distribution(ToLongFunction<Task> measure) {
    return Distribution.of(succeeded(), measure);
  }

  /** A measure summed over all attempts, since a failed one is paid for too. */
  public long total(ToLongFunction<Task> measure) {
    return tasks.stream().mapToLong(measure).sum();
  }

  public long longestTaskMillis() {
    return tasks.stream().mapToLong(Task::millis).max().orElse(0);
  }

  public boolean readsShuffle() {
    return tasks.stream().anyMatch(task -> task.shuffleReadBytes() > 0);
  }

  /** The attempts that failed or were killed. */
  public long retries() {
    return total(task -> task.succeeded() || task.outcome() == Task.Outcome.RUNNING ? 0 : 1);
  }

  /**
   * A simulation: how long the stage would take on this many slots if each task took as long as it
   * did here. As in Spark, tasks start in the order of their partitions, on the first free slot.
   */
  public long replayMillis(int slots) {
    PriorityQueue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(slots, 0L));
    succeeded().stream()
        .sorted(Comparator.comparingInt(Task::partition))
        .forEachOrdered(task -> freeAt.add(freeAt.remove() + task.slotMillis()));
    return Collections.max(freeAt);
  }
}
