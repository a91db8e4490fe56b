package dev.hotkeys.balance;

import java.util.ArrayList;
import java.util.List;

/** Groups neighbouring shuffle partitions into tasks. */
final class TaskLayout {
  /**
   * A shuffle partition.
   *
   * @param memory what a hash join would hold for it
   * @param salted whether it holds salted rows, whose work its bytes do not show
   */
  record Partition(long bytes, long memory, boolean salted) {}

  /** Partitions {@code from} up to but not including {@code to}. */
  record Task(int from, int to) {}

  private TaskLayout() {}

  /** A task with several partitions exceeds neither limit, and has at most one that is salted. */
  static List<Task> of(List<Partition> partitions, long maxBytes, long maxMemory) {
    List<Task> tasks = new ArrayList<>();
    int from = 0;
    long bytes = 0;
    long memory = 0;
    boolean salted = false;
    for (int i = 0; i < partitions.size(); i++) {
      Partition next = partitions.get(i);
      boolean full =
          (salted && next.salted())
              || bytes + next.bytes() > maxBytes
              || memory + next.memory() > maxMemory;
      if (full && i > from) {
        tasks.add(new Task(from, i));
        from = i;
        bytes = 0;
        memory = 0;
        salted = false;
      }
      bytes += next.bytes();
      memory += next.memory();
      salted |= next.salted();
    }
    tasks.add(new Task(from, partitions.size()));
    return tasks;
  }
}
