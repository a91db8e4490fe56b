package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.DAY;
import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.benchmarks.table.ChildJvm;
import dev.hotkeys.benchmarks.table.CrashDrill;
import dev.hotkeys.benchmarks.table.CrashDrill.Start;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.benchmarks.table.PublishingProcess;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.internal.lookup.VersionSelector;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.PlannerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What readers get after real runs of the packaged planner. */
class TableCasesIT {
  @TempDir Path folder;

  @Tag("slow")
  @Test
  void aLongBackfillThatEndsInAnEmptyRerun() throws IOException {
    LocalTable table = new LocalTable(folder.resolve("table"));
    Instant start = Instant.now().minusMillis(1);
    plan(100, DAY, DAY.plusDays(1), "Pacific/Kiritimati");
    PlanVersion newest = table.readAll().get(0);
    PlanVersion pinned = table.readAll().get(1);
    Path properties = table.root().resolve(".hoodie/hoodie.properties");
    String created = Files.readString(properties);

    plan(1_000_000, DAY.minusDays(39), DAY, "America/Los_Angeles");

    PlanTable reader = table.reader();
    assertThat(table.readAll())
        .as("versions are in UTC")
        .hasSize(42)
        .allSatisfy(each -> assertThat(each.id().publishedAt()).isBetween(start, Instant.now()));
    assertThat(pinned.hotKeys()).hasSize(1);
    assertThat(VersionSelector.forDate(reader, PLAN, DAY).hotKeys()).as("the rerun").isEmpty();
    assertThat(VersionSelector.current(reader, PLAN, Instant.now())).isEqualTo(newest);
    assertThat(VersionSelector.forDate(reader, PLAN, DAY.minusDays(20)).date())
        .isEqualTo(DAY.minusDays(20));
    assertThat(table.files(pinned.version() + ".commit")).as("archived").isEmpty();
    assertThat(VersionSelector.pinned(reader, PLAN, pinned.version())).isEqualTo(pinned);
    assertThat(properties).hasContent(created);
  }

  @Test
  void aPublishPrintsNothingLeavesNoTemporaryFileAndLetsTheJvmExit() throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    LocalTable table = new LocalTable(folder.resolve("table"));

    Cli run = publisher().options("-Djava.io.tmpdir=" + temporary).run(table.root(), "auto", 1, -1);

    assertThat(run).isEqualTo(new Cli(0, table.readAll().get(0).version() + "\n", ""));
    assertThat(temporary).isEmptyDirectory();
  }

  @EnabledOnOs(OS.LINUX)
  @Test
  void aPublishOpensNoPort() throws IOException {
    int midCommit = new CrashDrill(folder, Start.NO_TABLE).steps().indexOf("rename to TIME.commit");
    LocalTable table = new LocalTable(folder.resolve("table"));

    try (ChildJvm publisher = PublishingProcess.frozenAt(table, "auto", midCommit)) {
      assertThat(publisher.nextLine()).isEqualTo("rename to TIME.commit");
      assertThat(networkSockets(publisher.pid())).isEmpty();
    }
    try (ServerSocket unused = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThat(networkSockets(ProcessHandle.current().pid()))
          .as("the check can fail")
          .isNotEmpty();
    }
  }

  /** The process's open sockets, but for the Unix-domain one that the JDK keeps. */
  private static List<String> networkSockets(long pid) throws IOException {
    Path process = Path.of("/proc", String.valueOf(pid));
    String local = Files.readString(process.resolve("net/unix"));
    List<String> sockets = new ArrayList<>();
    try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
      for (Path descriptor : descriptors.filter(Files::isSymbolicLink).toList()) {
        String target = Files.readSymbolicLink(descriptor).toString();
        if (target.startsWith("socket:") && !local.contains(" " + target.replaceAll("\\D", ""))) {
          sockets.add(target);
        }
      }
    }
    return sockets;
  }

  private static PlannerProcess publisher() {
    return new PlannerProcess().mainClass(PublishingProcess.class);
  }

  private void plan(int hotAtRows, LocalDate from, LocalDate to, String zone) throws IOException {
    Files.writeString(
        folder.resolve("plan.conf"),
        """
        hotkeys.table = table
        hotkeys.plans.events {
          source.sql = "SELECT date_add(DATE'2026-06-01', int(id / 500)) AS day, greatest(id %% 500, 200) AS k FROM range(25000)"
          source.date-column = day
          key = [k]
          thresholds.rows = %d
        }
        """
            .formatted(hotAtRows));
    Cli run =
        new PlannerProcess()
            .directory(folder)
            .options("-Duser.timezone=" + zone)
            .run("plan", "--conf", "plan.conf", "--from", from, "--to", to);
    assertThat(run.status()).as(run.err()).isZero();
  }
}
