package dev.hotkeys.config;

import java.util.List;
import java.util.Optional;

/**
 * One side of a join.
 *
 * @param key the SQL of each part of the key
 * @param payloadBytes the SQL of a row's size; empty to measure the row
 */
public record SideSettings(
    SourceSettings source, List<Setting> key, Optional<Setting> payloadBytes) {
  public static final int MAX_KEY_PARTS = 30;

  private static final String PAYLOAD = "payload-bytes";

  static SideSettings read(Block side) {
    SourceSettings source = SourceSettings.read(side.block("source"));
    List<Setting> key = side.texts("key");
    if (key.isEmpty() || key.size() > MAX_KEY_PARTS) {
      throw side.refuse(
          "key",
          "has " + key.size() + " parts",
          "List 1 to " + MAX_KEY_PARTS + " SQL expressions, exactly as the job joins on them");
    }
    boolean measured = !side.has(PAYLOAD) || side.isAuto(PAYLOAD);
    return new SideSettings(
        source, key, measured ? Optional.empty() : Optional.of(side.text(PAYLOAD)));
  }
}
