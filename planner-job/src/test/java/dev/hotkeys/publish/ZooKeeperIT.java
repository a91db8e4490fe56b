package dev.hotkeys.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.benchmarks.table.PublishingProcess;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ZooKeeperIT {
  /** A session lasts twenty ticks at most, so a dead holder's lock is soon free. */
  private static final int TICK_MILLIS = 250;

  @TempDir Path folder;
  private ServerCnxnFactory server;
  private ZooKeeperServer zooKeeper;
  private String setting;
  private LocalTable table;

  @BeforeEach
  void startZooKeeper() throws Exception {
    var data = Files.createDirectory(folder.resolve("zookeeper")).toFile();
    server =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 50);
    zooKeeper = new ZooKeeperServer(data, data, TICK_MILLIS);
    server.startup(zooKeeper);
    setting = "zookeeper://127.0.0.1:" + server.getLocalPort() + "/locks/hot_keys";
    table = new LocalTable(folder.resolve("table"));
  }

  @AfterEach
  void stopZooKeeper() {
    server.shutdown();
  }

  @Test
  void theLockIsExclusiveAndEndsWithItsHolder() throws Exception {
    LockContract.check(table.root().toString(), setting);
  }

  @Test
  void aHolderWhoseSessionHasExpiredWritesNothing() throws Exception {
    LockContract.checkLoss(
        table.root().toString(),
        setting,
        () -> {
          server.getConnections().forEach(connection -> zooKeeper.closeSession(connection, null));
          while (!zooKeeper.getZKDatabase().getSessions().isEmpty()) {
            Thread.sleep(10);
          }
          return null;
        });
  }

  @Test
  void twoProcessesCreateATableAndAllLand() throws IOException {
    List<String> reported = PublishingProcess.race(table.root().toString(), setting, 2, 3);

    assertThat(table.readAll())
        .hasSize(6)
        .extracting(PlanVersion::version)
        .containsExactlyInAnyOrderElementsOf(reported);
    assertThat(table.root().resolve(TableLock.FILE)).doesNotExist();
  }

  @Test
  void aServerThatIsDownStopsTheRunBeforeAnyScan() {
    server.shutdown();

    assertThatThrownBy(() -> Publisher.open(table.reader(), LockSetting.parse(setting)))
        .hasMessageContaining("did not answer")
        .hasMessageContaining("hotkeys.lock");
  }
}
