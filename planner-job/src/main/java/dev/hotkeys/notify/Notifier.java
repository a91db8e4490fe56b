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
import java.time.ZoneOffset;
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
    // The latest date that it is anywhere.
    LocalDate today = LocalDate.ofInstant(now, ZoneOffset.ofHours(14));
    LocalDate newest = newest(work.plan(), today).map(VersionId::date).orElse(LocalDate.MIN);
    List<Judgement> days =
        work.days().stream().filter(day -> !day.date().isBefore(newest)).toList();
    boolean failed = work.failures().stream().anyMatch(day -> !day.isBefore(newest));

    LedgerFiles files = new LedgerFiles(table, work.plan());
    Ledger ledger = files.read();
    for (Judgement day : days) {
      ledger = ledger.after(day, today);
    }
    Optional<Address> webhook = work.settings().webhook();
    if (webhook.isPresent()) {
      ledger = post(work, webhook.get(), ledger.announce(), files);
    }
    files.write(ledger);

    if (failed || !days.isEmpty()) {
      Metrics metrics = new Metrics(work.plan());
      metrics.addRun(table.toString(), now, !failed, ledger);
      current(work.plan(), today).ifPresent(metrics::addVersion);
      work.settings().metricsDirectory().ifPresent(directory -> write(work, directory, metrics));
      work.settings().pushgateway().ifPresent(gateway -> push(work, gateway, metrics));
    }
  }

  /** Each notification is saved before it is sent, so a killed run repeats one but loses none. */
  private Ledger post(Work work, Address webhook, Ledger announced, LedgerFiles files) {
    Ledger ledger = announced;
    while (!ledger.pending().isEmpty()) {
      files.write(ledger);
      String body =
          ledger.pending().get(0).toJson(work.plan(), work.settings().sendKeys()).toString();
      HttpRequest.Builder request =
          webhook
              .request("")
              .header("Content-Type", "application/json; charset=utf-8")
              .POST(BodyPublishers.ofString(body));
      Optional<String> failure = courier.send(webhook, request, work.settings().timeout());
      if (failure.isPresent()) {
        LOG.warn(
            "The webhook of plan {} took no notification ({}). Kept for the next run: {}",
            work.plan(),
            failure.get(),
            ledger.pending().size());
        break;
      }
      ledger = ledger.withFirstDelivered();
    }
    return ledger;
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

  private Optional<VersionId> newest(String plan, LocalDate today) {
    try {
      return table.versions(plan, today).findFirst();
    } catch (HotKeysException e) {
      LOG.warn("{}", e.getMessage());
      return Optional.empty();
    }
  }

  private Optional<PlanVersion> current(String plan, LocalDate today) {
    try {
      return newest(plan, today).map(table::read);
    } catch (HotKeysException e) {
      LOG.warn("The metrics leave out the current version. {}", e.getMessage());
      return Optional.empty();
    }
  }
}
