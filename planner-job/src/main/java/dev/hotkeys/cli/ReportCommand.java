package dev.hotkeys.cli;

import dev.hotkeys.alert.RuleSettings;
import dev.hotkeys.config.PlannerSettings;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.notify.AlertSettings;
import dev.hotkeys.page.Page;
import dev.hotkeys.report.PredictedLoads;
import dev.hotkeys.report.ReportPage;
import dev.hotkeys.report.Trend;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = "Writes a plan's keys, loads and alerts as one HTML page. It starts no Spark.")
final class ReportCommand implements Callable<Integer> {
  private static final int MAX_PARTITIONS = 1_000_000;
  private static final int MAX_DAYS = 3660;

  record WrittenReport(
      String file, VersionId id, Trend trend, List<PredictedLoads> predictedLoads) {}

  @Mixin private TableOptions tableOptions;
  @Mixin private VersionOptions versionOptions;

  @Option(
      names = {"--out", "--html"},
      paramLabel = "FILE",
      description = "The page. Default: PLAN-DATE.html.")
  private @Nullable Path out;

  @Option(
      names = "--partitions",
      paramLabel = "COUNT",
      description = "The job's shuffle partitions, for the predicted loads. Default: 200.")
  private int partitions = 200;

  @Option(
      names = "--days",
      paramLabel = "COUNT",
      description = "How far back the unknown share is drawn. Default: 180.")
  private int days = 180;

  @Option(
      names = "--conf",
      paramLabel = "FILE",
      description = "Draw the baseline by this configuration's alert settings, not the defaults.")
  private @Nullable String conf;

  @Mixin private Console console;

  @Override
  public Integer call() {
    Ranges.within("--partitions", partitions, 1, MAX_PARTITIONS);
    Ranges.within("--days", days, 1, MAX_DAYS);
    Page.checkName("--out", out);
    PlanTable table = tableOptions.open();
    String plan = tableOptions.plan();
    PlanVersion version =
        versionOptions.given()
            ? versionOptions.read(table, plan, console)
            : VersionOptions.newestReadable(table, plan, console);
    Trend trend = Trend.upTo(table, version, days, rules(plan));
    trend.problems().forEach(problem -> console.progress("warn: " + problem));

    Path file = out == null ? Path.of(plan + "-" + version.date() + ".html") : out;
    ReportPage.of(version, trend, partitions).write(file);
    console.print(
        new WrittenReport(
            file.toString(), version.id(), trend, PredictedLoads.of(version, partitions)),
        text -> text.println("Wrote " + file + " for " + version.id()));
    return ExitStatus.DONE;
  }

  private RuleSettings rules(String plan) {
    return conf == null
        ? AlertSettings.defaultRules()
        : AlertSettings.of(
                PlannerSettings.load(TableOptions.hadoop(), conf)
                    .only(List.of(plan))
                    .plans()
                    .get(0))
            .rules();
  }
}
