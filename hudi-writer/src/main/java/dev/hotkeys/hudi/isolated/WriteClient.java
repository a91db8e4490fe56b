package dev.hotkeys.hudi.isolated;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.client.HoodieJavaTableServiceClient;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.common.engine.HoodieEngineContext;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.config.HoodieWriteConfig;

/**
 * Hudi's Java client with instant times that we generate. Hudi's own follow the JVM's time zone,
 * cost a sleep each, and can be earlier than the timeline's last instant, in which case readers
 * would not see the commit.
 */
@SuppressWarnings("unchecked") // Hudi's own signatures use raw types.
final class WriteClient extends HoodieJavaWriteClient<IndexedRecord> {
  private static final DateTimeFormatter INSTANT =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS").withZone(ZoneOffset.UTC);

  private long lastMillis;

  WriteClient(HoodieEngineContext engine, HoodieWriteConfig settings, HoodieTimeline timeline) {
    super(engine, settings);
    lastMillis =
        timeline
            .lastInstant()
            .map(last -> INSTANT.parse(last.requestedTime(), Instant::from).toEpochMilli())
            .orElse(0L);
    tableServiceClient.close();
    tableServiceClient =
        new HoodieJavaTableServiceClient<>(engine, settings, getTimelineServer()) {
          @Override
          public String createNewInstantTime(boolean shouldLock) {
            return nextInstant();
          }
        };
  }

  @Override
  public String createNewInstantTime(boolean shouldLock) {
    return nextInstant();
  }

  private String nextInstant() {
    lastMillis = Math.max(System.currentTimeMillis(), lastMillis + 1);
    return INSTANT.format(Instant.ofEpochMilli(lastMillis));
  }
}
