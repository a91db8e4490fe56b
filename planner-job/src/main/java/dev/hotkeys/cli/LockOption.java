package dev.hotkeys.cli;

import dev.hotkeys.publish.LockSetting;
import picocli.CommandLine.Option;

/** The lock, for the commands that write a table without a configuration file. */
final class LockOption {
  @Option(
      names = "--lock",
      paramLabel = "LOCK",
      defaultValue = "auto",
      description =
          "The planner's hotkeys.lock: auto (the default), single-writer or"
              + " zookeeper://HOST:2181/PATH.")
  private String lock;

  LockSetting setting() {
    return LockSetting.parse(lock);
  }
}
