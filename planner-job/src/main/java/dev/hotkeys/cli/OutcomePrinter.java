package dev.hotkeys.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotkeys.decide.Decider;
import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.run.Outcome;
import dev.hotkeys.schema.Alert;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.Totals;
import dev.hotkeys.text.TextTable;
import dev.hotkeys.text.Units;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;

/** The outcomes of a run: in full for one day, and a line each for a range. */
final class OutcomePrinter {
  static final List<String> NO_FIGURES = List.of("-", "-", "-", "-", "-");

  private OutcomePrinter() {}

  static String status(Outcome outcome) {
    if (outcome instanceof Outcome.Planned planned) {
      return planned.version().version().isEmpty() ? "dry-run" : "published";
    }
    return outcome instanceof Outcome.Empty ? "empty" : "failed";
  }

  static String progress(Outcome outcome) {
    String subject = outcome.plan().name() + " " + outcome.date();
    return outcome instanceof Outcome.Failed failed
        ? "error: " + error(failed) + " (" + subject + ")"
        : subject + ": " + status(outcome);
  }

  static ObjectNode toJson(Outcome outcome) {
    if (outcome instanceof Outcome.Planned planned) {
      return PlanJson.toJson(planned.version()).put("status", status(outcome));
    }
    ObjectNode json = PlanJson.MAPPER.createObjectNode();
    json.put("plan", outcome.plan().name()).put("date", outcome.date().toString());
    json.putNull("version");
    if (outcome instanceof Outcome.Failed failed) {
      json.put("error", error(failed));
    } else {
      json.setAll(PlanJson.MAPPER.<ObjectNode>valueToTree(new Totals(0, 0, 0, 0, 0, 0, 0, 0)));
    }
    json.putArray("keys");
    json.set("alerts", PlanJson.MAPPER.valueToTree(outcome.alerts()));
    return json.put("status", status(outcome));
  }

  static void printDay(PrintWriter out, List<Outcome> outcomes) {
    String gap = "";
    for (Outcome outcome : outcomes) {
      out.print(gap);
      gap = System.lineSeparator();
      if (outcome instanceof Outcome.Planned planned) {
        VersionPrinter.print(out, planned.version(), Decider.LISTED_KEYS);
      } else {
        out.println(outcome.plan().name() + " " + outcome.date() + " (" + status(outcome) + ")");
        outcome.alerts().forEach(alert -> out.println(VersionPrinter.describe(alert)));
      }
    }
  }

  static void printRange(PrintWriter out, List<Outcome> outcomes) {
    TextTable table = table("PLAN", "DATE", "STATUS");
    for (Outcome outcome : outcomes) {
      List<String> cells = new ArrayList<>();
      cells.addAll(List.of(outcome.plan().name(), outcome.date().toString(), status(outcome)));
      cells.addAll(
          outcome instanceof Outcome.Planned planned ? figures(planned.version()) : NO_FIGURES);
      cells.add(names(outcome.alerts()));
      table.add(cells.toArray());
    }
    out.print(table);
  }

  /** A table with these columns, and then those of {@link #figures} and {@link #names}. */
  static TextTable table(String... first) {
    return new TextTable(
        ArrayUtils.addAll(first, ">ROWS", ">BYTES", ">NULL", ">UNKNOWN", ">HOT KEYS", "ALERTS"));
  }

  static String names(List<Alert> alerts) {
    return String.join(
        ", ", alerts.stream().map(alert -> alert.level() + " " + alert.rule()).toList());
  }

  static List<String> figures(PlanVersion version) {
    Totals totals = version.totals();
    return List.of(
        Units.count(totals.totalRows()),
        Units.bytes(totals.totalBytes()),
        VersionPrinter.share(totals.nullRows(), totals.totalRows()),
        VersionPrinter.share(totals.unknownRows(), totals.totalRows()),
        Units.count(version.hotKeys().size()));
  }

  private static String error(Outcome.Failed failed) {
    return Failures.message(Failures.explain(failed.cause()));
  }
}
