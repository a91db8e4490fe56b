package dev.hotkeys.config;

import dev.hotkeys.HotKeysException;

/**
 * A configured text that can be judged only later, against the data.
 *
 * @param origin where the user wrote it, as {@code file:line} or the name of an option
 */
public record Setting(String text, String origin) {

  public HotKeysException refuse(String problem, String remedy) {
    return HotKeysException.badInput(origin + ": " + problem, remedy);
  }

  public HotKeysException refuse(String problem, String remedy, Throwable cause) {
    return HotKeysException.badInput(origin + ": " + problem, remedy, cause);
  }
}
