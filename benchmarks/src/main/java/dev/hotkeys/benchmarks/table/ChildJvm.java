package dev.hotkeys.benchmarks.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Another JVM on this one's classpath. Closing it sends SIGKILL. */
public final class ChildJvm implements AutoCloseable {
  /** For a process that is not timed. */
  public static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private static final Duration LIFE = Duration.ofMinutes(3);

  private final Process process;
  private final BufferedReader output;

  public ChildJvm(List<String> options, Class<?> main, Object... arguments) throws IOException {
    Path deploy = Path.of(System.getProperty("root.directory"), "deploy");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + deploy.resolve("spark-jvm.options"));
    command.add("-Dlog4j2.configurationFile=" + deploy.resolve("log4j2.properties"));
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    output = process.inputReader(UTF_8);
    CompletableFuture.delayedExecutor(LIFE.toSeconds(), TimeUnit.SECONDS)
        .execute(process::destroyForcibly);
  }

  /** In the child: prints a line, and waits to be killed. It ends by itself if its parent does. */
  public static void freeze(String line) throws IOException {
    System.out.println(line);
    System.in.readAllBytes();
    Runtime.getRuntime().halt(1);
  }

  public long pid() {
    return process.pid();
  }

  /** Waits for the next line of its output. */
  public String nextLine() throws IOException {
    String line = output.readLine();
    if (line == null) {
      throw new IOException("The process ended with status " + status());
    }
    return line;
  }

  /** The rest of its output, once it has ended by itself with status 0. */
  public List<String> finish() throws IOException {
    List<String> lines = output.lines().toList();
    if (status() != 0) {
      throw new IOException("The process ended with status " + status() + " after " + lines);
    }
    return lines;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private int status() {
    return process.onExit().join().exitValue();
  }
}
