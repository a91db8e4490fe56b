package dev.hotkeys.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.internal.format.PlanJson;
import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command's output: results on standard output, and progress on standard error. */
final class Console {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  boolean wantsJson() {
    return json;
  }

  PrintWriter out() {
    return command.commandLine().getOut();
  }

  /** Prints a record, a list or a JSON tree. */
  void printJson(Object result) {
    JsonNode tree = PlanJson.MAPPER.valueToTree(result);
    out().println(tree.toPrettyString());
  }

  void progress(String message) {
    command.commandLine().getErr().println(message);
  }
}
