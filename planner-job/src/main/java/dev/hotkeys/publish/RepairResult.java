package dev.hotkeys.publish;

import dev.hotkeys.schema.VersionId;
import java.time.LocalDate;
import java.util.Locale;

/** One fault that a repair found in a version, and what the repair did about it. */
public record RepairResult(
    String plan, LocalDate date, String version, Action outcome, String reason) {

  RepairResult(VersionId id, Action outcome, String reason) {
    this(id.plan(), id.date(), id.version(), outcome, reason);
  }

  boolean rebuilt(VersionId id) {
    return outcome == Action.REBUILT && version.equals(id.version());
  }

  /** What was done. */
  public enum Action {
    /** Its manifest was written anew, and it reads again. */
    REBUILT,
    /** Its data is gone, so its manifest was removed. */
    REMOVED,
    /** Nothing: it can be neither read nor repaired. */
    UNREADABLE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
