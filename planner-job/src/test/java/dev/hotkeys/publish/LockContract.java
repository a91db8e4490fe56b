package dev.hotkeys.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.benchmarks.table.ChildJvm;
import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import java.io.Closeable;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;

/** What every kind of lock must do, tried against a holder in another process. */
final class LockContract {
  private LockContract() {}

  static void check(String location, String setting) throws Exception {
    PlanTable table = PlanTable.open(new Configuration(), location);
    TableLock lock = TableLock.of(table, LockSetting.parse(setting));

    try (var holder = new ChildJvm(ChildJvm.QUICK_START, LockContract.class, location, setting)) {
      assertThat(holder.nextLine()).isEqualTo("locked");
      assertThatThrownBy(() -> lock.acquire(table, Duration.ofMillis(300)))
          .hasMessageContaining("Another writer has kept the table");
    }
    // The holder has been killed.
    try (Closeable unused = lock.acquire(table, Duration.ofMinutes(1))) {
      assertThat(lock.tryAcquire(Duration.ZERO)).isEmpty();
      // That try in this process must not have freed the lock for other processes.
      try (var other = new ChildJvm(ChildJvm.QUICK_START, LockContract.class, location, setting)) {
        assertThat(other.nextLine()).isEqualTo("taken");
      }
    }
    lock.tryAcquire(Duration.ofSeconds(1)).orElseThrow().close();
  }

  /** A holder whose lock is taken away finds out before it writes. */
  static void checkLoss(String location, String setting, Callable<?> takeAway) throws Exception {
    PlanTable table = PlanTable.open(new Configuration(), location);
    HudiTable hudi = HudiTable.open(table.hadoop(), TableLocation.definition(table));
    String partition = TableLayout.partition("lost", LocalDate.EPOCH);

    try (var hold =
        TableLock.of(table, LockSetting.parse(setting)).acquire(table, Duration.ofSeconds(9))) {
      HudiTable locked = new LockedTable(hudi, hold, table);
      assertThat(locked.committedFiles(List.of(partition))).isEmpty();
      takeAway.call();
      assertThatThrownBy(() -> locked.insert(partition, instant -> List.of()))
          .hasMessageContaining("has lost the lock");
    }
    assertThat(table.files().exists(table.resolve(".hoodie/hoodie.properties"))).isFalse();
  }

  public static void main(String[] arguments) throws Exception {
    PlanTable table = PlanTable.open(new Configuration(), arguments[0]);
    var held = TableLock.of(table, LockSetting.parse(arguments[1])).tryAcquire(Duration.ZERO);
    ChildJvm.freeze(held.isPresent() ? "locked" : "taken");
    held.orElseThrow().close();
  }
}
