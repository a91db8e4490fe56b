package dev.hotkeys.testing;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.cli.Main;
import dev.hotkeys.internal.format.PlanJson;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.stream.Stream;

/** What a command printed and returned. */
public record Cli(int status, String out, String err) {

  /** Runs a command that needs no Spark in this process. */
  public static Cli run(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
    int status = Main.run(new PrintWriter(out), new PrintWriter(err), words);
    return new Cli(status, out.toString(), err.toString());
  }

  /** Runs a command on one plan of a table. */
  public static Cli onPlan(String command, Object table, String plan, Object... options) {
    Stream<Object> start = Stream.of(command, "--table", table, "--plan", plan);
    return run(Stream.concat(start, Stream.of(options)).toArray());
  }

  /** Runs a command in this process, on the tests' shared Spark. */
  public static Cli runOnSpark(Object... arguments) {
    org.apache.spark.sql.SparkSession.setDefaultSession(TestSpark.shared());
    return run(arguments);
  }

  public JsonNode json() {
    try {
      return PlanJson.MAPPER.readTree(out);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + this, e);
    }
  }
}
