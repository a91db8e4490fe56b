package dev.hotkeys.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the packaged planner jar in a JVM of its own, on the build's Spark. For {@code *IT}. */
public final class PlannerProcess {
  private static final Path ROOT = Path.of(System.getProperty("root.directory"));
  private static final int TIMEOUT_MINUTES = 5;

  private final List<String> options = new ArrayList<>();
  private final List<String> classpath = new ArrayList<>();
  private final ProcessBuilder process = new ProcessBuilder();
  private String mainClass = "dev.hotkeys.cli.Main";

  /** Adds JVM options, such as {@code -Xmx256m} or {@code -Dspark.sql.extensions=...}. */
  public PlannerProcess options(String... jvmOptions) {
    options.addAll(List.of(jvmOptions));
    return this;
  }

  /**
   * Puts jars that the build copied ahead of ours: {@code hudi}, or for Spark 4.0 {@code delta} or
   * {@code iceberg}.
   */
  public PlannerProcess jars(String purpose) {
    classpath.add(Path.of(System.getProperty("test.jars"), purpose) + File.separator + "*");
    return this;
  }

  /** Puts the jar or folder that holds a class of the tests' classpath ahead of ours. */
  public PlannerProcess classes(Class<?> member) {
    try {
      classpath.add(
          Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
      return this;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Runs a class of the tests in place of the command line. */
  public PlannerProcess mainClass(Class<?> main) {
    mainClass = main.getName();
    return classes(main);
  }

  public PlannerProcess directory(Path directory) {
    process.directory(directory.toFile());
    return this;
  }

  public PlannerProcess environment(String name, String value) {
    process.environment().put(name, value);
    return this;
  }

  /** Runs to the end. */
  public Cli run(Object... arguments) {
    try (Running running = start(arguments)) {
      return running.await();
    }
  }

  public Running start(Object... arguments) {
    try {
      List<String> path = new ArrayList<>(classpath);
      path.add(Objects.requireNonNull(System.getProperty("planner.jar"), "Name the test *IT"));
      path.add(Files.readString(Path.of(System.getProperty("spark.classpath.file"))).strip());
      Stream<String> jvm =
          Stream.of(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "@" + ROOT.resolve("deploy/spark-jvm.options"),
              "-Dlog4j2.configurationFile=" + ROOT.resolve("deploy/log4j2.properties"),
              "-Dfile.encoding=UTF-8",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-cp",
              String.join(File.pathSeparator, path));
      List<String> command = new ArrayList<>(jvm.toList());
      command.addAll(options);
      command.add(mainClass);
      Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
      Path out = Files.createTempFile("hotkeys", ".out");
      Path err = Files.createTempFile("hotkeys", ".err");
      process.command(command).redirectOutput(out.toFile()).redirectError(err.toFile());
      return new Running(process.start(), out, err);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A process that has been started. Closing it kills it. */
  public record Running(Process process, Path out, Path err) implements AutoCloseable {
    public Cli await() {
      try {
        if (!process.waitFor(TIMEOUT_MINUTES, TimeUnit.MINUTES)) {
          throw new AssertionError("The process did not end: " + Files.readString(err));
        }
        return new Cli(process.exitValue(), Files.readString(out), Files.readString(err));
      } catch (IOException | InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
      out.toFile().delete();
      err.toFile().delete();
    }
  }
}
