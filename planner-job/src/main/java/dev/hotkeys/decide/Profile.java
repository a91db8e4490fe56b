package dev.hotkeys.decide;

import dev.hotkeys.schema.Load;
import java.util.List;

/**
 * The keys that a profile tracked.
 *
 * @param floor no other key weighs more than this, on either side of the join
 */
public record Profile(List<KeyProfile> keys, Load floor) {
  public Profile {
    keys = List.copyOf(keys);
  }
}
