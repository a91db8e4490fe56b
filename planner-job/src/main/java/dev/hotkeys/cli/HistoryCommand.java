package dev.hotkeys.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.internal.lookup.VersionSelector;
import dev.hotkeys.report.ReadAttempt;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import dev.hotkeys.text.TextTable;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "history",
    description = "Lists a plan's versions, newest first. It starts no Spark.")
final class HistoryCommand implements Callable<Integer> {
  @Mixin private TableOptions tableOptions;

  @Option(names = "--from", paramLabel = "DAY", description = "Only this date and later ones.")
  private LocalDate from = LocalDate.MIN;

  @Option(names = "--to", paramLabel = "DAY", description = "Only this date and earlier ones.")
  private LocalDate to = PlanTable.LAST_DAY;

  @Option(names = "--limit", paramLabel = "COUNT", description = "Only the newest so many.")
  private int limit = Integer.MAX_VALUE;

  @Mixin private Console console;

  private record HistoryLine(ReadAttempt stored, String status) {}

  @Override
  public Integer call() {
    Ranges.inOrder(from, to);
    Ranges.positive("--limit", limit);
    PlanTable table = tableOptions.open();
    List<VersionId> all = table.versions(tableOptions.plan()).toList();
    if (all.isEmpty()) {
      throw VersionSelector.missing(table, tableOptions.plan(), "");
    }
    List<HistoryLine> entries =
        IntStream.range(0, all.size())
            .filter(i -> !all.get(i).date().isBefore(from) && !all.get(i).date().isAfter(to))
            .limit(limit)
            .mapToObj(place -> entry(table, all, place))
            .toList();
    TextTable text = DayResultPrinter.table("DATE", "VERSION", "STATUS");
    entries.forEach(entry -> text.add(cells(entry).toArray()));
    console.print(entries.stream().map(HistoryCommand::toJson).toList(), out -> out.print(text));
    entries.stream()
        .filter(entry -> entry.stored().version().isEmpty())
        .forEach(entry -> console.progress("warn: " + entry.stored().problem()));
    return ExitStatus.DONE;
  }

  private static HistoryLine entry(PlanTable table, List<VersionId> all, int place) {
    ReadAttempt stored = ReadAttempt.read(table, all.get(place));
    if (stored.version().isEmpty()) {
      return new HistoryLine(stored, "damaged");
    }
    if (stored.id().misdated()) {
      return new HistoryLine(stored, "misdated");
    }
    if (VersionId.current(all.stream()).equals(Optional.of(stored.id()))) {
      return new HistoryLine(stored, "current");
    }
    boolean replaced = all.get(place - 1).date().equals(stored.id().date());
    return new HistoryLine(stored, replaced ? "replaced" : "earlier");
  }

  private static ObjectNode toJson(HistoryLine entry) {
    ReadAttempt stored = entry.stored();
    return stored
        .version()
        .map(PlanJson::toJson)
        .orElseGet(
            () ->
                PlanJson.MAPPER.<ObjectNode>valueToTree(stored.id()).put("error", stored.problem()))
        .put("status", entry.status());
  }

  private static List<String> cells(HistoryLine entry) {
    ReadAttempt stored = entry.stored();
    String origin =
        stored.version().map(PlanVersion::restoredFrom).map(id -> ", restores " + id).orElse("");
    List<String> cells = new ArrayList<>();
    cells.addAll(
        List.of(stored.id().date().toString(), stored.id().version(), entry.status() + origin));
    cells.addAll(
        stored.version().map(DayResultPrinter::figures).orElse(DayResultPrinter.NO_FIGURES));
    cells.add(DayResultPrinter.names(stored.version().map(PlanVersion::alerts).orElse(List.of())));
    return cells;
  }
}
