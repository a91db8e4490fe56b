package dev.hotkeys.cli;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.internal.lookup.VersionSelector;
import dev.hotkeys.report.Diff;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "diff",
    description = "Compares two dates or versions of a plan. It starts no Spark.")
final class DiffCommand implements Callable<Integer> {
  @Mixin private TableOptions tableOptions;

  @Option(
      names = "--from",
      paramLabel = "DAY|VERSION",
      description = "Default: the version before the other one.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "DAY|VERSION", description = "Default: the current version.")
  private @Nullable String to;

  @Mixin private Console console;

  @Override
  public Integer call() {
    PlanTable table = tableOptions.open();
    PlanVersion later =
        to != null
            ? named(table, to)
            : VersionOptions.newestReadable(table, tableOptions.plan(), console);
    Diff diff = Diff.between(from != null ? named(table, from) : before(table, later.id()), later);
    console.print(diff, out -> DiffText.print(out, diff));
    return ExitStatus.DONE;
  }

  private PlanVersion before(PlanTable table, VersionId later) {
    Stream<VersionId> earlier =
        table.versions(later.plan(), later.date()).filter(id -> id.compareTo(later) < 0);
    return VersionOptions.firstReadable(table, earlier, console)
        .orElseThrow(
            () ->
                HotKeysException.badInput(
                    "There is no version before " + later + " to compare it with",
                    "Name one with --from; 'hotkeys history' lists them"));
  }

  private PlanVersion named(PlanTable table, String name) {
    if (name.matches("\\d{17}")) {
      return VersionSelector.pinned(table, tableOptions.plan(), name);
    }
    try {
      return VersionOptions.dated(table, tableOptions.plan(), LocalDate.parse(name), console);
    } catch (DateTimeParseException e) {
      throw HotKeysException.badInput(
          "'" + name + "' is neither a date nor a version",
          "Write a date as 2026-07-17, or a version's 17 digits as 'hotkeys history' lists them");
    }
  }
}
