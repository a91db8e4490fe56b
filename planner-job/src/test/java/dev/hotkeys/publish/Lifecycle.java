package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.DAY;
import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.benchmarks.table.Versions;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Publishes, repairs, archives, rolls back and expires, on whatever storage the table is. */
final class Lifecycle {
  private Lifecycle() {}

  static void check(PlanTable table, LockSetting lock) throws IOException {
    List<PlanVersion> published = new ArrayList<>();
    Publisher publisher = Publisher.open(table, lock);
    publisher.repair(PLAN);
    for (int day = 0; day < 31; day++) {
      published.add(0, publisher.publish(Versions.version(DAY.plusDays(day), day)));
    }
    VersionId oldest = published.get(30).id();
    assertThat(table.files().exists(table.resolve(".hoodie/" + oldest.version() + ".commit")))
        .as("the first commit is archived")
        .isFalse();
    assertThat(table.files().delete(table.resolve(TableLayout.manifest(oldest)), false)).isTrue();
    publisher.repair(PLAN);
    assertThat(table.versions(PLAN).map(table::read)).isEqualTo(published);

    PlanVersion restored = publisher.rollBack(PLAN, new Rollback.Previous());
    assertThat(publisher.expire(PLAN, Expiry.keepVersions(1)).versions()).hasSize(31);
    assertThat(publisher.repairAll(PLAN)).isEmpty();
    assertThat(table.versions(PLAN).map(table::read)).containsExactly(restored);
    assertThat(DataFiles.listed(table, PLAN)).containsExactly(restored.id());
  }
}
