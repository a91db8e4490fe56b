package dev.hotkeys.diagnose.log;

/** An SQL metric over the tasks that reported it. */
public record Metric(long total, long max, long tasks) {
  public static final Metric NONE = new Metric(0, 0, 0);

  static Metric of(long value) {
    return new Metric(value, value, 1);
  }

  Metric merge(Metric other) {
    return new Metric(total + other.total, Math.max(max, other.max), tasks + other.tasks);
  }
}
