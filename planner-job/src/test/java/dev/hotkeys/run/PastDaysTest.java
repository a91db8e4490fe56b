package dev.hotkeys.run;

import static dev.hotkeys.alert.MadeUp.PLAN;
import static dev.hotkeys.alert.MadeUp.START;
import static dev.hotkeys.alert.MadeUp.share;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.alert.DaySummary;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.publish.LockSetting;
import dev.hotkeys.publish.Publisher;
import dev.hotkeys.publish.Rollback;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PastDaysTest {
  @TempDir Path folder;

  @Test
  void holdsOnlyTheCurrentVersionsOfEarlierDatesAndReadsThemOnce() throws IOException {
    PlanTable table = PlanTable.open(new Configuration(), folder.toString());
    Publisher publisher = Publisher.open(table, LockSetting.parse("auto"));
    publisher.publish(share(0.9).on(0));
    publisher.publish(share(0.1).on(0));
    publisher.publish(share(0.2).on(1));
    publisher.rollBack(PLAN, new Rollback.Previous());
    VersionId damaged = publisher.publish(share(0.3).on(2)).id();
    Files.writeString(folder.resolve(TableLayout.manifest(damaged)), "torn");
    publisher.publish(share(0.4).on(3));
    PastDays past = new PastDays(table, PLAN);
    assertThat(past.before(START.plusDays(3))).map(DaySummary::rowShare).containsExactly(0.1);
    assertThat(past.before(START.plusDays(4))).map(DaySummary::rowShare).containsExactly(0.4, 0.1);

    FileUtils.cleanDirectory(folder.toFile());
    past.add(share(0.5).on(1));
    assertThat(past.before(START.plusDays(4)))
        .map(DaySummary::rowShare)
        .containsExactly(0.4, 0.5, 0.1);
  }
}
