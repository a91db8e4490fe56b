package dev.hotkeys.cli;

import dev.hotkeys.source.SparkLog;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/**
 * The Spark session of one command: the cluster's under spark-submit, and otherwise an embedded one
 * on loopback. A session that was already running is used as it is, and left running.
 */
record CommandSpark(SparkSession session, boolean started) implements AutoCloseable {
  private static final Map<String, String> EMBEDDED =
      Map.of(
          "spark.master", "local[*]",
          "spark.driver.host", "127.0.0.1",
          "spark.driver.bindAddress", "127.0.0.1",
          "spark.ui.enabled", "false",
          "spark.ui.showConsoleProgress", "false");

  static CommandSpark start(String command) {
    return start(command, new SparkConf());
  }

  static CommandSpark start(String command, SparkConf settings) {
    if (SparkSession.getDefaultSession().isDefined()) {
      return new CommandSpark(SparkSession.getDefaultSession().get(), false);
    }
    if (!settings.contains("spark.master")) {
      EMBEDDED.forEach(settings::setIfMissing);
    }
    settings.setIfMissing("spark.app.name", "hotkeys " + command);
    if (settings.get("spark.master").matches("local(\\[.*)?")) {
      // The executor is this process, which Spark would end, with status 52, on a lack of memory.
      settings.setIfMissing("spark.executor.killOnFatalError.depth", "0");
    }
    SparkSession session = SparkSession.builder().config(settings).getOrCreate();
    SparkLog.redact();
    return new CommandSpark(session, true);
  }

  @Override
  public void close() {
    if (started) {
      session.stop();
    }
  }
}
