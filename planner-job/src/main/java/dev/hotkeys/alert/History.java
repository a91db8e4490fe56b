package dev.hotkeys.alert;

import java.time.LocalDate;
import java.util.stream.Stream;

/** A plan's past. The rules take no more of it than they need, so it may be read lazily. */
public interface History {
  /** The days before this one, newest first, each once. */
  Stream<DaySummary> before(LocalDate date);
}
