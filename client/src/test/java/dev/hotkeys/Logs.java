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
    StringWriter text = new StringWriter();
    WriterAppender appender = WriterAppender.newBuilder().setName("test").setTarget(text).build();
    appender.start();
    LoggerConfig logger = new LoggerConfig("dev.hotkeys", Level.INFO, false);
    logger.addAppender(appender, Level.INFO, null);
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
