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
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.FileUtils;

/**
 * Times commands through {@code deploy/hotkeys}, start-up included, around a backfill: first as
 * they come, and then with the archive of {@code deploy/archive-classes}.
 */
final class CommandTimes {
  private static final LocalDate FIRST = LocalDate.of(2026, 1, 1);
  private static final int DAYS = 141;
  private static final int ROWS_A_DAY = 1500;
  private static final int RUNS = 3;
  private static final String PLAN = " --table table --plan orders";
  private static final List<String> WITH_SPARK =
      List.of("profile orders --key stock_code", "plan --conf hotkeys.conf --date " + FIRST);
  private static final List<String> WITHOUT_SPARK =
      List.of(
          "--help",
          "show" + PLAN,
          "history" + PLAN,
          "diff" + PLAN,
          "report --out report.html" + PLAN,
          "repair" + PLAN,
          "rollback" + PLAN,
          "expire --keep 100 --dry-run" + PLAN);

  private final Path folder;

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
    TextTable table = new TextTable("COMMAND", ">TIME", ">WITH THE ARCHIVE");
    for (String conf : List.of("hotkeys.conf", "with-schema.conf")) {
      String backfill =
          "plan --conf %s --from %s --to %s".formatted(conf, FIRST, FIRST.plusDays(DAYS - 1));
      table.add(backfill, time(backfill), "");
    }
    List<String> commands = Stream.concat(WITH_SPARK.stream(), WITHOUT_SPARK.stream()).toList();
    List<String> plain = commands.stream().map(this::time).toList();
    double archiving = Bench.time(() -> launch("archive-classes"));
    for (int i = 0; i < commands.size(); i++) {
      table.add(commands.get(i).replace(PLAN, ""), plain.get(i), time(commands.get(i)));
    }
    System.out.printf(
        "%s daily gzipped CSV files of %s rows; the commands without Spark are medians of %s%n%n%s"
            + "%nMaking the archive took %s.%n",
        DAYS, ROWS_A_DAY, RUNS, table, Bench.seconds(archiving));
  }

  private void writeInput() throws IOException {
    writeSettings("hotkeys.conf", "table", "");
    writeSettings(
        "with-schema.conf",
        "other",
        "schema = \"invoice STRING, stock_code STRING, quantity STRING\"");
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

  private void writeSettings(String name, String table, String schema) throws IOException {
    Files.writeString(
        folder.resolve(name),
        """
        hotkeys {
          table = %s
          plans.orders {
            source { path = "orders/{date}.csv.gz", %s }
            key = stock_code
            thresholds.rows = 20
          }
        }
        """
            .formatted(table, schema));
  }

  private String time(String arguments) {
    double[] seconds =
        DoubleStream.generate(() -> Bench.time(() -> launch("hotkeys " + arguments)))
            .limit(WITHOUT_SPARK.contains(arguments) ? RUNS : 1)
            .toArray();
    return Bench.seconds(Bench.Timing.of(seconds).median());
  }

  /** Runs a script of {@code deploy}. */
  private void launch(String line) {
    String[] command = line.split(" ", -1);
    command[0] = Path.of(System.getProperty("root.directory"), "deploy", command[0]).toString();
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().remove("HOTKEYS_JAVA_OPTS");
    builder.environment().put("HOTKEYS_CLASS_ARCHIVE", folder.resolve("classes.jsa").toString());
    try {
      Process process = builder.start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      Bench.check(process.onExit().join().exitValue() == 0, output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
