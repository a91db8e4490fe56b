package dev.hotkeys.publish;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.Secrets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which lock a table's writers take: the value of {@code hotkeys.lock}. */
public sealed interface LockSetting {
  LockSetting AUTO = new Auto();
  LockSetting SINGLE_WRITER = new SingleWriter();

  /** The file system's own lock, which a local disk and HDFS have. */
  record Auto() implements LockSetting {}

  /** No lock: the user promises that only one process writes at a time. */
  record SingleWriter() implements LockSetting {}

  /**
   * A lock in ZooKeeper, for any file system.
   *
   * @param servers comma-separated, each as {@code host} or {@code host:port}
   */
  record ZooKeeper(String servers, String path) implements LockSetting {
    private static final String SERVER =
        "(?:[\\w.-]++|\\[[\\p{XDigit}:]++])(?::(?:[1-5]?\\d{1,4}|6[0-4]\\d{3}|65[0-4]\\d\\d|655[0-2]\\d|6553[0-5])(?!\\d))?";
    private static final Pattern ADDRESS =
        Pattern.compile(
            "zookeeper://(" + SERVER + "(?:," + SERVER + ")*+)((?:/\\.*+[\\w=-][\\w.=-]*+)++)/?");
  }

  static LockSetting parse(String text) {
    String setting = text.strip();
    if (setting.equals("auto")) {
      return AUTO;
    }
    if (setting.equals("single-writer")) {
      return SINGLE_WRITER;
    }
    Matcher address = ZooKeeper.ADDRESS.matcher(setting);
    if (address.matches()) {
      return new ZooKeeper(address.group(1), address.group(2));
    }
    throw HotKeysException.badInput(
        "'" + Secrets.redact(text) + "' is not a lock setting",
        "Use auto, single-writer or zookeeper://HOST:2181[,HOST:2181...]/PATH");
  }
}
