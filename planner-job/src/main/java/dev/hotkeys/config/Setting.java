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

  /** Puts the file and line ahead of a refusal that does not know them. */
  public HotKeysException refuse(HotKeysException refusal) {
    String message = String.valueOf(refusal.getMessage());
    String problem = refusal.problem();
    return refuse(problem, message.substring(problem.length() + 2, message.length() - 1));
  }

  public HotKeysException refuse(String problem, String remedy, Throwable cause) {
    return HotKeysException.badInput(origin + ": " + problem, remedy, cause);
  }
}
