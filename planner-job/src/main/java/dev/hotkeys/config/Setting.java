package dev.hotkeys.config;

import dev.hotkeys.HotKeysException;

/**
 * A configured text with its place in the file, for errors that are found later, against the data.
 *
 * @param origin where the user wrote it, as {@code file:line} or the name of an option
 */
public record Setting(String text, String origin) {

  public HotKeysException refuse(String problem, String remedy) {
    return HotKeysException.badInput(origin + ": " + problem, remedy);
  }

  /** The same error, with this setting's file and line in front. */
  public HotKeysException refuse(HotKeysException refusal) {
    String message = String.valueOf(refusal.getMessage());
    String problem = refusal.problem();
    return refuse(problem, message.substring(problem.length() + 2, message.length() - 1));
  }

  public HotKeysException refuse(String problem, String remedy, Throwable cause) {
    return HotKeysException.badInput(origin + ": " + problem, remedy, cause);
  }
}
