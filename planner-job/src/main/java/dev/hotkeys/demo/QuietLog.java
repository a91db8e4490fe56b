package dev.hotkeys.demo;

import java.util.function.Supplier;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.config.Configurator;

/** Switches our own log off during the demo, whose output already holds the same facts. */
final class QuietLog {
  private static final String LOGGER = "dev.hotkeys";

  private QuietLog() {}

  static <T> T during(Supplier<T> action) {
    Level before = LogManager.getLogger(LOGGER).getLevel();
    Configurator.setLevel(LOGGER, Level.OFF);
    try {
      return action.get();
    } finally {
      Configurator.setLevel(LOGGER, before);
    }
  }
}
