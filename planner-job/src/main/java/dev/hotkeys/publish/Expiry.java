package dev.hotkeys.publish;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.schema.VersionId;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the versions to expire. The {@link VersionId#current} version stays even if it is chosen.
 */
public interface Expiry {

  /** Chooses from all of a plan's versions, which come newest first and are at least one. */
  List<VersionId> choose(List<VersionId> versions);

  static Expiry before(LocalDate day) {
    return versions -> versions.stream().filter(id -> id.date().isBefore(day)).toList();
  }

  static Expiry keepVersions(int count) {
    return versions -> versions.stream().filter(id -> !id.misdated()).skip(count).toList();
  }

  /**
   * Keeps this many dates, up to the current version's, so that a plan that has stopped running
   * keeps its history.
   */
  static Expiry keepDays(int days) {
    return versions ->
        VersionId.current(versions.stream())
            .map(current -> before(current.date().minusDays(days - 1L)).choose(versions))
            .orElse(List.of());
  }

  static Expiry version(String version) {
    return versions -> {
      Optional<VersionId> kept =
          VersionId.current(versions.stream()).filter(id -> id.version().equals(version));
      if (kept.isPresent()) {
        throw HotKeysException.badInput(
            kept.get() + " is current, and so cannot expire",
            "Run the planner or roll back, and then expire it");
      }
      List<VersionId> chosen =
          versions.stream().filter(id -> id.version().equals(version)).toList();
      if (chosen.isEmpty()) {
        throw HotKeysException.badInput(
            "Plan " + versions.get(0).plan() + " has no version numbered " + version,
            "'hotkeys history' lists its versions");
      }
      return chosen;
    };
  }
}
