package dev.hotkeys.diagnose.log;

import dev.hotkeys.internal.format.Secrets;
import dev.hotkeys.metrics.TaskAttempt;
import dev.hotkeys.metrics.TaskEvent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Replays an application's events. Of the finished stages it keeps only the longest. */
final class Replay {
  private static final Comparator<LoggedStage> LONGEST_FIRST =
      Comparator.comparingLong(LoggedStage::millis).reversed().thenComparingInt(LoggedStage::id);

  private final int stagesToKeep;
  private final Map<Integer, LoggedStage> stages = new HashMap<>();
  private final Map<Long, LoggedQuery> queries = new HashMap<>();
  private final Map<String, Integer> cores = new HashMap<>();
  private LoggedSettings settings = LoggedSettings.DEFAULTS;
  private String name = "";
  private String id = "";
  private String sparkVersion = "unknown";
  private boolean finished;
  private long firstTime = Long.MAX_VALUE;
  private long lastTime;
  private int totalCores;
  private long stageCount;
  private long tasks;
  private long failedTasks;
  private long executorMillis;
  private long shuffledBytes;
  private long spillBytes;

  Replay(int stagesToKeep) {
    this.stagesToKeep = stagesToKeep;
  }

  void logStarted(Events.LogStart event) {
    sparkVersion = Objects.requireNonNull(event.sparkVersion());
  }

  void set(Events.Environment event) {
    settings = settings.with(event.settings());
  }

  void started(Events.Application event) {
    name = Secrets.redact(Objects.toString(event.name(), ""));
    id = Objects.toString(event.id(), "");
    saw(event.time());
  }

  void ended(Events.Application event) {
    finished = true;
    saw(event.time());
  }

  void executorChanged(Events.Executor event) {
    totalCores -= Objects.requireNonNullElse(cores.remove(event.id()), 0);
    if (event.info() != null) {
      cores.put(event.id(), event.info().cores());
      totalCores += event.info().cores();
    }
  }

  void queryStarted(Events.QueryEvent event) {
    Map<String, String> changed = Objects.requireNonNullElse(event.modifiedConfigs(), Map.of());
    queries.put(event.executionId(), new LoggedQuery(event.executionId(), settings.with(changed)));
    queryChanged(event);
  }

  void queryChanged(Events.QueryEvent event) {
    LoggedQuery query = queries.get(event.executionId());
    if (query != null) {
      query.update(event);
    }
  }

  void queryEnded(Events.QueryEvent event) {
    queries.remove(event.executionId());
  }

  void submitted(Events.StageEvent event) {
    LoggedStage stage = stages.get(event.info().id());
    if (stage == null) {
      LoggedQuery query =
          event.properties() == null ? null : queries.get(event.properties().query());
      stage = new LoggedStage(event.info().id(), event.info().name(), query, settings);
      stages.put(stage.id(), stage);
      stageCount++;
    }
    stage.submitted(event.info().tasks());
  }

  void completed(Events.StageEvent event) {
    LoggedStage stage = stages.get(event.info().id());
    if (stage != null) {
      stage.completed(event.info().failure() == null);
    }
    stages.values().stream()
        .filter(kept -> kept.status() != LoggedStage.Status.RUNNING)
        .sorted(LONGEST_FIRST)
        .skip(stagesToKeep)
        .toList()
        .forEach(cheap -> stages.remove(cheap.id()));
  }

  void taskStarted(TaskEvent event) {
    saw(event.info().launched());
    LoggedStage stage = stages.get(event.stage());
    if (stage != null) {
      stage.started(event);
    }
  }

  void taskEnded(TaskEvent event) {
    if (event.isResubmission()) {
      return;
    }
    saw(event.info().finished());
    TaskAttempt task = event.ended();
    tasks++;
    failedTasks += task.failed() ? 1 : 0;
    executorMillis += task.millis();
    shuffledBytes += task.shuffleWriteBytes();
    spillBytes += task.spillBytes();
    LoggedStage stage = stages.get(event.stage());
    if (stage != null) {
      stage.ended(event.info(), task, totalCores);
    }
  }

  LoggedApplication finish(List<String> readingNotes) {
    List<String> notes = new ArrayList<>(readingNotes);
    if (!finished) {
      notes.add("The log has no end: the job is still running, or was killed.");
    }
    stages.values().forEach(stage -> stage.logEnded(lastTime));
    return new LoggedApplication(
        new LoggedApplication.Summary(
            name,
            id,
            sparkVersion,
            finished,
            Math.max(0, lastTime - firstTime),
            stageCount,
            tasks,
            failedTasks,
            executorMillis,
            shuffledBytes,
            spillBytes),
        notes,
        stages.values().stream()
            .filter(stage -> !stage.tasks().isEmpty())
            .sorted(LONGEST_FIRST)
            .limit(stagesToKeep)
            .toList());
  }

  private void saw(long time) {
    if (time > 0) {
      firstTime = Math.min(firstTime, time);
      lastTime = Math.max(lastTime, time);
    }
  }
}
