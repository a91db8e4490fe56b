package dev.hotkeys.cli;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.lookup.Fallback;
import dev.hotkeys.lookup.PlanTable;
import dev.hotkeys.schema.PlanJson;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Prints a published version of a plan. It starts no Spark.")
final class ShowCommand implements Callable<Integer> {
  @Mixin private TableOptions tableOptions;

  @Option(
      names = "--date",
      paramLabel = "DAY",
      description = "The newest version dated on or before this day. Default: the newest of all.")
  private @Nullable LocalDate date;

  @Option(names = "--version", paramLabel = "VERSION", description = "Exactly this version.")
  private @Nullable String version;

  /** Declared here because {@code --version} displaces the standard pair of options. */
  @SuppressWarnings("UnusedVariable")
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help message and exit.")
  private boolean help;

  @Mixin private Console console;

  @Override
  public Integer call() {
    if (date != null && version != null) {
      throw HotKeysException.badInput("--date and --version both pick a version", "Give only one");
    }
    PlanTable table = tableOptions.open();
    String plan = tableOptions.plan();
    PlanVersion shown =
        version == null ? table.read(newest(table, plan)) : Fallback.pinned(table, plan, version);
    if (date != null && !shown.date().equals(date)) {
      console.progress("No version is dated " + date + "; this is the newest before it.");
    }
    if (console.wantsJson()) {
      console.printJson(PlanJson.toJson(shown));
    } else {
      VersionPrinter.print(console.out(), shown, Integer.MAX_VALUE);
    }
    return ExitStatus.DONE;
  }

  private VersionId newest(PlanTable table, String plan) {
    return table
        .versions(plan, date == null ? PlanTable.LAST_DAY : date)
        .findFirst()
        .orElseThrow(
            () -> {
              List<String> plans = table.plans();
              return HotKeysException.badInput(
                  "Plan %s has no version%s in %s"
                      .formatted(plan, date == null ? "" : " dated " + date + " or earlier", table),
                  plans.isEmpty()
                      ? "The table has no plans: check the path, or run 'hotkeys plan'"
                      : "Its plans are " + String.join(", ", plans));
            });
  }
}
