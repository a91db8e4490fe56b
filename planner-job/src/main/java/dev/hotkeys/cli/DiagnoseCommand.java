package dev.hotkeys.cli;

import dev.hotkeys.diagnose.Comparison;
import dev.hotkeys.diagnose.Diagnosis;
import dev.hotkeys.diagnose.DiagnosisPage;
import dev.hotkeys.page.Page;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diagnose",
    description = "Says from an event log why a job is slow, and what to do. It starts no Spark.")
final class DiagnoseCommand implements Callable<Integer> {
  private static final int MAX_STAGES = 1000;

  @Mixin private Console console;

  @Parameters(
      index = "0",
      paramLabel = "EVENT_LOG",
      description = "A log file, a rolling log's folder, or the history server's zip.")
  private String log;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "LATER_LOG",
      description = "Another run of the same job, to compare with.")
  private @Nullable String later;

  @Option(
      names = "--stages",
      paramLabel = "N",
      defaultValue = "3",
      description = "How many of the longest stages to judge (default: ${DEFAULT-VALUE}).")
  private int stages;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page with charts.")
  private @Nullable Path html;

  @Override
  public Integer call() {
    Ranges.within("--stages", stages, 1, MAX_STAGES);
    Page.checkName("--html", html);
    Diagnosis first = read(log, stages);
    if (later == null) {
      report(first, DiagnosisText.of(first), () -> DiagnosisPage.of(first));
    } else {
      Comparison both = Comparison.of(first, read(later, stages + Comparison.CANDIDATES), stages);
      report(both, DiagnosisText.of(both), () -> DiagnosisPage.of(both));
    }
    return ExitStatus.DONE;
  }

  private Diagnosis read(String location, int count) {
    return Diagnosis.of(TableOptions.hadoop(), location, count, console::progress);
  }

  private void report(Object result, String text, Supplier<Page> page) {
    console.print(result, out -> out.print(text));
    if (html != null) {
      page.get().write(html);
      console.progress("Wrote " + html);
    }
  }
}
