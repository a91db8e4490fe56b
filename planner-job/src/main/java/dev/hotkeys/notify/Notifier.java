package dev.hotkeys.notify;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.alert.Judgement;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the receivers where each plan stands at the end of a run. Days older than the plan's newest
 * version change nothing, and of a range only the net change is told. No failure here fails a run.
 */
public final class Notifier {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);

  private final PlanTable table;
  private final Courier courier = new Courier();

  /**
   * What a run did with one plan.
   *
   * @param days in order of date
   * @param failures the days that could not be planned or published
   */
  public record Work(
      String plan, AlertSettings settings, List<Judgement> days, List<LocalDate> failures) {}

  public Notifier(PlanTable table) {
    this.table = table;
  }

  public void deliver(Work work, Instant now) {
    if (!work.settings().hasReceiver()) {
      return;
    }

    LocalDate newest = newest(work.plan()).map(VersionId::date).orElse(LocalDate.MIN);
    List<Judgement> days =
        work.days().stream().filter(day -> !day.date().isBefore(newest)).toList();
    boolean failed = work.failures().stream().anyMatch(day -> !day.isBefore(newest));

    LedgerFiles files = new LedgerFiles(table, work.plan());
    Ledger ledger = files.read();
    for (Judgement day : days) {
      ledger = ledger.after(day, VersionId.latestDate(now));
    }
    Optional<Address> webhook = work.settings().webhook();
    int undelivered = ledger.pending().size();
    if (webhook.isPresent()) {
      ledger = ledger.announce();
      // Saved before it is sent, so a killed run repeats a notification but loses none.
      files.write(ledger);
      undelivered = ledger.pending().size();
      List<Notification> refused = new ArrayList<>();
      for (Notification next : ledger.pending()) {
        if (post(work, webhook.get(), next)) {
          // The webhook works, so it is their own bodies that it refused, and it would again.
          refused.forEach(
              lost ->
                  LOG.error(
                      "The webhook of plan {} accepts other notifications, so that of {} on {} is dropped",
                      work.plan(),
                      lost.rule(),
                      lost.date()));
          ledger = ledger.withoutOldest(refused.size() + 1);
          files.write(ledger);
          refused.clear();
          undelivered--;
        } else {
          refused.add(next);
        }
      }
    }
    files.write(ledger);

    if (failed || !days.isEmpty()) {
      Metrics metrics = new Metrics(work.plan(), work.settings().job());
      metrics.addRun(table.toString(), now, !failed, undelivered, ledger);
      current(work.plan()).ifPresent(metrics::addVersion);
      work.settings().metricsDirectory().ifPresent(directory -> write(work, directory, metrics));
      work.settings().pushgateway().ifPresent(gateway -> push(work, gateway, metrics));
    }
  }

  /** Returns whether the webhook accepted it. */
  private boolean post(Work work, Address webhook, Notification notification) {
    String body = notification.toJson(work.plan(), work.settings().sendKeys()).toString();
    HttpRequest.Builder request =
        webhook
            .request("")
            .header("Content-Type", "application/json; charset=utf-8")
            .POST(BodyPublishers.ofString(body));
    Optional<String> failure = courier.send(webhook, request, work.settings().timeout());
    failure.ifPresent(
        why ->
            LOG.warn(
                "The webhook of plan {} did not take the notification of {} on {} ({})",
                work.plan(),
                notification.rule(),
                notification.date(),
                why));
    return failure.isEmpty();
  }

  private static void write(Work work, Path directory, Metrics metrics) {
    try {
      metrics.write(directory, work.settings().job() + "." + work.plan() + ".prom");
    } catch (IOException e) {
      LOG.warn("The metrics of plan {} were not written: {}", work.plan(), e.toString());
    }
  }

  private void push(Work work, Address gateway, Metrics metrics) {
    HttpRequest.Builder request =
        gateway
            .request("/metrics/job/" + work.settings().job() + "/plan/" + work.plan())
            .header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            .PUT(BodyPublishers.ofString(metrics.toString()));
    courier
        .send(gateway, request, work.settings().timeout())
        .ifPresent(
            why -> LOG.warn("The Pushgateway took no metrics of plan {} ({})", work.plan(), why));
  }

  private Optional<VersionId> newest(String plan) {
    try {
      return VersionId.current(table.versions(plan));
    } catch (HotKeysException e) {
      LOG.warn("{}", e.getMessage());
      return Optional.empty();
    }
  }

  private Optional<PlanVersion> current(String plan) {
    try {
      return newest(plan).map(table::read);
    } catch (HotKeysException e) {
      LOG.warn("The metrics leave out the current version. {}", e.getMessage());
      return Optional.empty();
    }
  }
}
