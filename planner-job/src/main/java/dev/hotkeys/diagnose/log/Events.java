package dev.hotkeys.diagnose.log;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of Spark's events that are read. All else is skipped, and never held in memory. */
final class Events {
  private Events() {}

  record LogStart(@JsonProperty("Spark Version") String sparkVersion) {}

  record Environment(@JsonProperty("Spark Properties") Map<String, String> settings) {}

  record Application(
      @JsonProperty("App Name") @Nullable String name,
      @JsonProperty("App ID") @Nullable String id,
      @JsonProperty("Timestamp") long time) {}

  record Executor(
      @JsonProperty("Executor ID") String id,
      @JsonProperty("Executor Info") @Nullable ExecutorInfo info) {}

  record ExecutorInfo(@JsonProperty("Total Cores") int cores) {}

  record StageEvent(
      @JsonProperty("Stage Info") StageInfo info,
      @JsonProperty("Properties") @Nullable StageProperties properties) {}

  record StageInfo(
      @JsonProperty("Stage ID") int id,
      @JsonProperty("Stage Name") String name,
      @JsonProperty("Number of Tasks") int tasks,
      @JsonProperty("Failure Reason") @Nullable String failure) {}

  record StageProperties(@JsonProperty("spark.sql.execution.id") @Nullable Long query) {}

  record TaskEvent(
      @JsonProperty("Stage ID") int stage,
      @JsonProperty("Task Info") TaskInfo info,
      @JsonProperty("Task End Reason") @Nullable EndReason reason,
      @JsonProperty("Task Metrics") @Nullable TaskMetrics metrics) {}

  record EndReason(
      @JsonProperty("Reason") String kind,
      @JsonProperty("Class Name") @Nullable String exception) {}

  record TaskInfo(
      @JsonProperty("Task ID") long id,
      @JsonProperty("Index") int index,
      @JsonProperty("Partition ID") @Nullable Integer partition,
      @JsonProperty("Launch Time") long launched,
      @JsonProperty("Finish Time") long finished,
      @JsonProperty("Executor ID") String executor,
      @JsonProperty("Host") String host,
      @JsonProperty("Accumulables") @Nullable List<Accumulable> accumulables) {}

  /** An SQL metric has "sql" as its metadata, and a number in a string as its update. */
  record Accumulable(
      @JsonProperty("ID") long id,
      @JsonProperty("Name") @Nullable String name,
      @JsonProperty("Update") @Nullable Object update,
      @JsonProperty("Metadata") @Nullable String metadata) {}

  record TaskMetrics(
      @JsonProperty("Executor Run Time") long millis,
      @JsonProperty("JVM GC Time") long gcMillis,
      @JsonProperty("Disk Bytes Spilled") long spillBytes,
      @JsonProperty("Shuffle Read Metrics") ShuffleRead shuffleRead,
      @JsonProperty("Shuffle Write Metrics") Amount shuffleWrite,
      @JsonProperty("Input Metrics") Amount input,
      @JsonProperty("Output Metrics") Amount output) {}

  record ShuffleRead(
      @JsonProperty("Fetch Wait Time") long waitMillis,
      @JsonProperty("Remote Bytes Read") long remoteBytes,
      @JsonProperty("Local Bytes Read") long localBytes,
      @JsonProperty("Total Records Read") long rows) {}

  record Amount(
      @JsonAlias({"Bytes Read", "Bytes Written", "Shuffle Bytes Written"}) long bytes,
      @JsonAlias({"Records Read", "Records Written", "Shuffle Records Written"}) long rows) {}

  /** A query's start, its end, a new plan for it, or its metrics that the driver measured. */
  record QueryEvent(
      long executionId,
      @Nullable PlanInfo sparkPlanInfo,
      @Nullable Map<String, String> modifiedConfigs,
      @Nullable List<List<Long>> accumUpdates) {}

  record PlanInfo(
      String nodeName,
      String simpleString,
      List<PlanInfo> children,
      Map<String, String> metadata,
      List<MetricInfo> metrics) {}

  record MetricInfo(String name, long accumulatorId) {}
}
