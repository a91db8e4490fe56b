package dev.hotkeys.report;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.util.Optional;

/**
 * A version, or the reason why it cannot be read, so that a damaged one does not end a listing.
 *
 * @param problem names the version and why it cannot be read; empty if it can
 */
public record ReadAttempt(VersionId id, Optional<PlanVersion> version, String problem) {

  public static ReadAttempt read(PlanTable table, VersionId id) {
    try {
      return new ReadAttempt(id, Optional.of(table.read(id)), "");
    } catch (HotKeysException e) {
      return new ReadAttempt(id, Optional.empty(), e.problem());
    }
  }
}
