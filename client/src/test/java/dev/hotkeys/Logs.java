package dev.hotkeys;

import java.io.StringWriter;
import java.util.List;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;

/** Captures what the client logs. */
final class Logs {
  private Logs() {}

  static List<String> during(Runnable action) {
    return capture(Level.INFO, action);
  }

  static List<String> warningsDuring(Runnable action) {
    return capture(Level.WARN, action);
  }

  private static List<String> capture(Level level, Runnable action) {
    StringWriter text = new StringWriter();
    WriterAppender appender = WriterAppender.newBuilder().setName("test").setTarget(text).build();
    appender.start();
    LoggerConfig logger = new LoggerConfig("dev.hotkeys", level, false);
    logger.addAppender(appender, level, null);
    LoggerContext context = LoggerContext.getContext(false);
    context.getConfiguration().addLogger("dev.hotkeys", logger);
    context.updateLoggers();
    try {
      action.run();
    } finally {
      context.getConfiguration().removeLogger("dev.hotkeys");
      context.updateLoggers();
    }
    return text.toString().lines().toList();
  }
}
