package dev.hotkeys.cli;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.Secrets;
import dev.hotkeys.source.SparkErrors;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Turns any exception into a message and an exit status for the user. */
final class Failures {
  private Failures() {}

  /** Our own exception if the chain holds one; else the root cause's first line. */
  static HotKeysException explain(Throwable thrown) {
    HotKeysException known = ExceptionUtils.throwableOfType(thrown, HotKeysException.class);
    if (known != null) {
      return known;
    }
    if (SparkErrors.isOutOfMemory(thrown)) {
      return SparkErrors.outOfMemory("", thrown);
    }
    Throwable root = ExceptionUtils.getRootCause(thrown);
    String message = String.valueOf(root.getMessage()).lines().findFirst().orElse("");
    return HotKeysException.failed(
        root.getClass().getSimpleName() + ": " + message.replaceFirst("\\.\\s*$", ""),
        "Run again with --debug to see where it arose",
        thrown);
  }

  static String message(HotKeysException failure) {
    return Secrets.redact(String.valueOf(failure.getMessage()));
  }

  static int status(HotKeysException failure) {
    return failure.isBadInput() ? ExitStatus.BAD_INPUT : ExitStatus.FAILED;
  }
}
