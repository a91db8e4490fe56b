package dev.hotkeys.internal.match;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.LookupResult;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.internal.lookup.SessionSettings;
import dev.hotkeys.internal.spark.Guard;
import dev.hotkeys.schema.PlanVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The usable plans for automatic mode, kept a while so that most queries read no file. */
final class AutoPlans {
  private static final Logger LOG = LoggerFactory.getLogger(AutoPlans.class);
  private static final Map<SparkSession, Listing> LISTINGS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private record Listing(String selection, long readAtNanos, List<PlanVersion> plans) {}

  private AutoPlans() {}

  static List<PlanVersion> of(SparkSession spark, SessionSettings settings) {
    String selection = settings.table() + " " + settings.date();
    long now = System.nanoTime();
    Listing listing = LISTINGS.get(spark);
    if (listing == null
        || !listing.selection().equals(selection)
        || Duration.ofNanos(now - listing.readAtNanos()).compareTo(settings.refresh()) >= 0) {
      listing = new Listing(selection, now, read(spark, settings));
      LISTINGS.put(spark, listing);
    }
    return listing.plans();
  }

  private static List<PlanVersion> read(SparkSession spark, SessionSettings settings) {
    List<PlanVersion> plans = new ArrayList<>();
    try {
      PlanTable table = LookupResult.table(spark, settings.table());
      List<String> names = table.plans();
      if (names.isEmpty()) {
        LOG.warn("Automatic mode finds no hot-key plan in {}.", table);
      }
      for (String name : names) {
        try {
          plans.add(LookupResult.selected(settings, table, name));
        } catch (HotKeysException e) {
          warn("Automatic mode leaves out hot-key plan " + name, e);
        }
      }
    } catch (HotKeysException e) {
      warn("Automatic mode has no hot-key plans", e);
    }
    return plans;
  }

  private static void warn(String consequence, HotKeysException failure) {
    if (Guard.isCancellation(failure)) {
      throw failure;
    }
    LOG.warn("{}. {}", consequence, failure.getMessage());
  }
}
