package dev.hotkeys.cli;

import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.schema.PlanVersion;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "show", description = "Prints a published version of a plan. It starts no Spark.")
final class ShowCommand implements Callable<Integer> {
  @Mixin private TableOptions table;
  @Mixin private VersionOptions version;
  @Mixin private Console console;

  @Override
  public Integer call() {
    PlanVersion shown = version.read(table.open(), table.plan(), console);
    console.print(
        PlanJson.toJson(shown), out -> VersionPrinter.print(out, shown, Integer.MAX_VALUE));
    return ExitStatus.DONE;
  }
}
