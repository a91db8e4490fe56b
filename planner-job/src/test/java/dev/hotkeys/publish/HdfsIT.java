package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.benchmarks.table.PublishingProcess;
import dev.hotkeys.benchmarks.table.Versions;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The mini-cluster is on the classpath only when the slow tests run, hence the reflection. */
@Tag("slow")
class HdfsIT {
  private static AutoCloseable cluster;
  private static String root;

  @BeforeAll
  static void startHdfs(@TempDir Path folder) throws ReflectiveOperationException {
    Configuration hadoop = new Configuration();
    hadoop.set("hdfs.minidfs.basedir", folder.toString());
    // Otherwise closing a file often sleeps until its block has been reported.
    hadoop.setInt("dfs.namenode.file.close.num-committed-allowed", 1);
    Class<?> builder = Class.forName("org.apache.hadoop.hdfs.MiniDFSCluster$Builder");
    Object settings = builder.getConstructor(Configuration.class).newInstance(hadoop);
    // The fewest that an erasure coding policy needs.
    builder.getMethod("numDataNodes", int.class).invoke(settings, 3);
    cluster = (AutoCloseable) builder.getMethod("build").invoke(settings);
    root = "hdfs://127.0.0.1:" + cluster.getClass().getMethod("getNameNodePort").invoke(cluster);
  }

  @AfterAll
  static void stopHdfs() throws Exception {
    cluster.close();
  }

  @Test
  void theLeaseIsExclusiveAndEndsWithItsHolder() throws Exception {
    // Holders still renew as if a lease lasted a minute, so this must outlast each hold.
    setLeaseSeconds(8);
    try {
      LockContract.check(root + "/locked", "auto");
    } finally {
      setLeaseSeconds(60);
    }
  }

  @Test
  void aHolderWhoseLeaseWasRecoveredWritesNothing() throws Exception {
    try (var other = FileSystem.newInstance(URI.create(root), new Configuration())) {
      var lock = new org.apache.hadoop.fs.Path(root + "/lost/" + TableLock.FILE);
      LockContract.checkLoss(
          root + "/lost", "auto", () -> ((DistributedFileSystem) other).recoverLease(lock));
    }
  }

  @Test
  void twoProcessesCreateATableAndAllLand() throws IOException {
    List<String> reported = PublishingProcess.race(root + "/raced", "auto", 2, 3);

    PlanTable table = PlanTable.open(new Configuration(), root + "/raced");
    assertThat(table.versions(PLAN).map(table::read).map(PlanVersion::version))
        .hasSize(6)
        .containsExactlyInAnyOrderElementsOf(reported);
  }

  @Test
  void everythingWorksWithNoSetting() throws IOException {
    Lifecycle.check(PlanTable.open(new Configuration(), root + "/table"), LockSetting.AUTO);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anErasureCodedFolderLocks(boolean lockIsErasureCoded) throws Exception {
    String location = root + "/striped-" + lockIsErasureCoded;
    PlanTable table = PlanTable.open(new Configuration(), location);
    var lock = table.resolve(TableLock.FILE);
    try (var hdfs =
        (DistributedFileSystem) FileSystem.newInstance(URI.create(root), table.hadoop())) {
      hdfs.enableErasureCodingPolicy("XOR-2-1-1024k");
      hdfs.mkdirs(table.root());
      hdfs.setErasureCodingPolicy(table.root(), "XOR-2-1-1024k");
      if (lockIsErasureCoded) {
        hdfs.create(lock).close();
      }
      LockContract.checkLoss(location, "auto", () -> hdfs.recoverLease(lock));
    }
    publishTwice(table);
  }

  @Test
  void aViewTakesTheLockOfTheHdfsUnderIt() throws Exception {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.viewfs.mounttable.view.link./warehouse", root + "/mounted");
    PlanTable direct = PlanTable.open(hadoop, root + "/mounted/new/table");
    direct.files().mkdirs(direct.root().getParent().getParent());
    PlanTable viewed = PlanTable.open(hadoop, "viewfs://view/warehouse/new/table");
    try (var unused =
        TableLock.of(viewed, LockSetting.AUTO).acquire(viewed, Duration.ofSeconds(9))) {
      assertThat(TableLock.of(direct, LockSetting.AUTO).tryAcquire(Duration.ZERO)).isEmpty();
    }
    publishTwice(viewed);
  }

  private static void publishTwice(PlanTable table) {
    Publisher publisher = Publisher.open(table, LockSetting.AUTO);
    PlanVersion first = publisher.publish(Versions.version(Versions.DAY, 1));
    PlanVersion second = publisher.publish(Versions.version(Versions.DAY, 2));
    assertThat(table.versions(PLAN).map(table::read)).containsExactly(second, first);
  }

  private static void setLeaseSeconds(int seconds) throws ReflectiveOperationException {
    cluster
        .getClass()
        .getMethod("setLeasePeriod", long.class, long.class)
        .invoke(cluster, 1000L * seconds, Duration.ofHours(1).toMillis());
  }
}
