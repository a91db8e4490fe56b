package dev.hotkeys.profile;

import static dev.hotkeys.run.Plans.plan;
import static dev.hotkeys.run.Plans.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.TestSpark;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ManyPartitionsTest {
  /** The 2,000 sketches take 72 bytes for each of their 2 M keys, or 144 MB, between them. */
  @Test
  void theDriverReceivesOnlyAFewSketches() throws TimeoutException {
    SparkContext context = TestSpark.shared().sparkContext();
    AtomicLong received = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            received.addAndGet(end.taskMetrics().resultSize());
          }
        };
    context.addSparkListener(listener);
    try {
      PlanVersion version =
          plan(sql("SELECT if(id % 100 = 0, -1, id) k FROM range(0, 2000000, 1, 2000)"), "key = k");
      context.listenerBus().waitUntilEmpty();
      assertThat(version.keys().get(0).rows()).isEqualTo(20_000);
      assertThat(received.get()).isBetween(1L, 25L << 20);
    } finally {
      context.removeSparkListener(listener);
    }
  }
}
