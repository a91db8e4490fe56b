package dev.hotkeys.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hotkeys.text.TextTable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;

/** Times commands through {@code deploy/hotkeys}, start-up included, around a backfill. */
final class CommandTimes {
  private static final LocalDate FIRST = LocalDate.of(2026, 1, 1);
  private static final int DAYS = 141;
  private static final int ROWS_A_DAY = 1500;
  private static final int RUNS = 3;
  private static final String PLAN = " --table table --plan orders";

  private final Path folder;
  private final TextTable table = new TextTable("COMMAND", ">TIME");

  private CommandTimes(Path folder) {
    this.folder = folder;
  }

  static void print() throws IOException {
    Path folder = Files.createTempDirectory("hotkeys-commands");
    try {
      new CommandTimes(folder).run();
    } finally {
      FileUtils.deleteDirectory(folder.toFile());
    }
  }

  private void run() throws IOException {
    writeInput();
    String range = "plan --conf hotkeys.conf --from %s --to %s";
    String backfill = range.formatted(FIRST, FIRST.plusDays(DAYS - 1));
    time(1, "profile orders --key stock_code");
    time(1, "plan --conf hotkeys.conf --date " + FIRST);
    time(1, backfill + " --dry-run");
    time(1, backfill);
    time(RUNS, "--help");
    time(RUNS, "show" + PLAN);
    time(RUNS, "history" + PLAN);
    time(RUNS, "diff" + PLAN);
    time(RUNS, "report --out report.html" + PLAN);
    time(RUNS, "repair" + PLAN);
    time(RUNS, "rollback" + PLAN);
    time(RUNS, "expire --keep 100 --dry-run" + PLAN);
    System.out.printf(
        "%s daily gzipped CSV files of %s rows; the commands without Spark are medians of %s%n%n%s",
        DAYS, ROWS_A_DAY, RUNS, table);
  }

  private void writeInput() throws IOException {
    Files.writeString(
        folder.resolve("hotkeys.conf"),
        """
        hotkeys {
          table = table
          plans.orders { source.path = "orders/{date}.csv.gz", key = stock_code, thresholds.rows = 20 }
        }
        """);
    Path orders = Files.createDirectory(folder.resolve("orders"));
    Random random = new Random(DAYS);
    for (int day = 0; day < DAYS; day++) {
      Path file = orders.resolve(FIRST.plusDays(day) + ".csv.gz");
      try (Writer out =
          new OutputStreamWriter(new GZIPOutputStream(Files.newOutputStream(file)), UTF_8)) {
        out.write("invoice,stock_code,quantity\n");
        for (int row = 0; row < ROWS_A_DAY; row++) {
          long code = (long) Math.pow(4000, random.nextDouble());
          out.write("%s-%s,S%s,%s\n".formatted(day, row / 20, code, random.nextInt(50)));
        }
      }
    }
  }

  private void time(int runs, String arguments) {
    double[] seconds =
        DoubleStream.generate(() -> Bench.time(() -> launch(arguments))).limit(runs).toArray();
    table.add(arguments.replace(PLAN, ""), Bench.seconds(Bench.Timing.of(seconds).median()));
  }

  private void launch(String arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("root.directory"), "deploy", "hotkeys").toString());
    command.addAll(List.of(arguments.split(" ")));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().remove("HOTKEYS_JAVA_OPTS");
    try {
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      Bench.check(process.onExit().join().exitValue() == 0, output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
