package dev.hotkeys.alert;

import java.time.LocalDate;
import java.util.stream.Stream;

/**
 * The earlier days of a plan. The rules read only as many as they need, so the stream may be lazy.
 */
public interface History {
  /** The days before this one, newest first, each once. */
  Stream<DaySummary> before(LocalDate date);
}
