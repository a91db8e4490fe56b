package dev.hotkeys.diagnose.log;

import dev.hotkeys.internal.exec.BundledShuffle;
import dev.hotkeys.metrics.Task;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Turns task events into tasks. */
final class LoggedTasks {
  private LoggedTasks() {}

  static Task ended(Events.TaskEvent event) {
    Events.EndReason reason = Objects.requireNonNull(event.reason());
    Task.Outcome outcome =
        switch (reason.kind()) {
          case "Success" -> Task.Outcome.SUCCEEDED;
          case "TaskKilled", "TaskCommitDenied" -> Task.Outcome.KILLED;
          default -> Task.Outcome.FAILED;
        };
    // An exception's message may hold data or a secret, so only its class is kept.
    String failure =
        outcome == Task.Outcome.SUCCEEDED
            ? null
            : Objects.requireNonNullElse(reason.exception(), reason.kind()).intern();
    return task(event.info(), outcome, failure, event.info().finished(), event.metrics());
  }

  static Task running(Events.TaskInfo info, long now) {
    return task(info, Task.Outcome.RUNNING, null, now, null);
  }

  static List<Events.Accumulable> sqlMetrics(Events.TaskInfo info) {
    return info.accumulables() == null
        ? List.of()
        : info.accumulables().stream().filter(metric -> "sql".equals(metric.metadata())).toList();
  }

  static long value(Events.Accumulable metric) {
    return Math.max(0, NumberUtils.toLong(String.valueOf(metric.update())));
  }

  /** A task has no metrics while it runs, nor if its executor died under it. */
  private static Task task(
      Events.TaskInfo info,
      Task.Outcome outcome,
      @Nullable String failure,
      long end,
      Events.@Nullable TaskMetrics measured) {
    long slotMillis = Math.max(0, end - info.launched());
    Events.Amount none = new Events.Amount(0, 0);
    Events.TaskMetrics metrics =
        measured != null
            ? measured
            : new Events.TaskMetrics(
                slotMillis, 0, 0, new Events.ShuffleRead(0, 0, 0, 0), none, none, none);
    long peakRows = Math.max(metrics.shuffleWrite().rows(), metrics.output().rows());
    long unbundled = 0;
    for (Events.Accumulable metric : sqlMetrics(info)) {
      if (Task.OUTPUT_ROWS_METRIC.equals(metric.name())) {
        peakRows = Math.max(peakRows, value(metric));
      } else if (BundledShuffle.ROWS_METRIC.equals(metric.name())) {
        unbundled += value(metric);
      }
    }
    Events.ShuffleRead shuffle = metrics.shuffleRead();
    return new Task(
        info.partition() == null || info.partition() < 0 ? info.index() : info.partition(),
        info.executor().intern(),
        info.host().intern(),
        outcome,
        failure,
        metrics.millis(),
        slotMillis,
        metrics.gcMillis(),
        shuffle.waitMillis(),
        metrics.input().bytes(),
        shuffle.localBytes() + shuffle.remoteBytes(),
        metrics.input().rows() + Math.max(shuffle.rows(), unbundled),
        metrics.shuffleWrite().bytes(),
        metrics.spillBytes(),
        peakRows);
  }
}
