package dev.hotkeys.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.HotKeysException;
import java.io.Closeable;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockTest {
  @TempDir Path folder;

  @Test
  void readsEachKindOfSetting() {
    assertThat(LockSetting.parse("auto")).isEqualTo(LockSetting.AUTO);
    assertThat(LockSetting.parse(" single-writer ")).isEqualTo(LockSetting.SINGLE_WRITER);
    assertThat(LockSetting.parse("zookeeper://a.example:2181,b,[::1]:65535/locks/hot_keys/"))
        .isEqualTo(new LockSetting.ZooKeeper("a.example:2181,b,[::1]:65535", "/locks/hot_keys"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "none",
        "zookeeper://a:2181",
        "zookeeper://a:2181/",
        "zookeeper:///locks",
        "zookeeper://a:65536/locks",
        "zookeeper://a/locks/../b",
        "zookeeper://user:hunter2@a/locks"
      })
  void refusesAnythingElse(String text) {
    assertThatThrownBy(() -> LockSetting.parse(text))
        .hasMessageContaining("is not a lock setting")
        .hasMessageNotContaining("hunter2")
        .matches(thrown -> ((HotKeysException) thrown).isBadInput());
  }

  @Test
  void theLocalLockIsExclusiveAndEndsWithItsHolder() throws Exception {
    LockContract.check(folder.toString(), "auto");
  }

  @Test
  void twoPathsToOneTableShareTheLock() throws Exception {
    Path real = Files.createDirectory(folder.resolve("real"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), real);

    try (Closeable unused = new LocalLock(real.resolve("lock")).tryNow().orElseThrow()) {
      assertThat(new LocalLock(link.resolve("lock")).tryNow()).isEmpty();
    }
  }
}
