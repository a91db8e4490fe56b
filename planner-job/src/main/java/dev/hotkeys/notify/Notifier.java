package dev.hotkeys.notify;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.alert.DayAlerts;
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
  private final HttpSender sender = new HttpSender();

  /**
   * What a run did with one plan.
   *
   * @param days in order of date
   * @param failures the days that could not be planned or published
   */
  public record RunSummary(
      String plan, AlertSettings settings, List<DayAlerts> days, List<LocalDate> failures) {}

  public Notifier(PlanTable table) {
    this.table = table;
  }

  public void deliver(RunSummary run, Instant now) {
    if (!run.settings().hasReceiver()) {
      return;
    }

    LocalDate newest = newest(run.plan()).map(VersionId::date).orElse(LocalDate.MIN);
    List<DayAlerts> days = run.days().stream().filter(day -> !day.date().isBefore(newest)).toList();
    boolean failed = run.failures().stream().anyMatch(day -> !day.isBefore(newest));

    AlertStateFiles files = new AlertStateFiles(table, run.plan());
    AlertState state = files.read();
    for (DayAlerts day : days) {
      state = state.after(day, VersionId.latestDate(now));
    }
    Optional<SecretUrl> webhook = run.settings().webhook();
    int undelivered = state.pending().size();
    if (webhook.isPresent()) {
      state = state.announce();
      // Saved before it is sent, so a killed run repeats a notification but loses none.
      files.write(state);
      undelivered = state.pending().size();
      List<Notification> refused = new ArrayList<>();
      for (Notification next : state.pending()) {
        if (post(run, webhook.get(), next)) {
          // The webhook works, so it is their own bodies that it refused, and it would again.
          refused.forEach(
              lost ->
                  LOG.error(
                      "The webhook of plan {} accepts other notifications, so that of {} on {} is dropped",
                      run.plan(),
                      lost.rule(),
                      lost.date()));
          state = state.withoutOldest(refused.size() + 1);
          files.write(state);
          refused.clear();
          undelivered--;
        } else {
          refused.add(next);
        }
      }
    }
    files.write(state);

    if (failed || !days.isEmpty()) {
      PrometheusGauges metrics = new PrometheusGauges(run.plan(), run.settings().job());
      metrics.addRun(table.toString(), now, !failed, undelivered, state);
      current(run.plan()).ifPresent(metrics::addVersion);
      run.settings().metricsDirectory().ifPresent(directory -> write(run, directory, metrics));
      run.settings().pushgateway().ifPresent(gateway -> push(run, gateway, metrics));
    }
  }

  /** Returns whether the webhook accepted it. */
  private boolean post(RunSummary run, SecretUrl webhook, Notification notification) {
    String body = notification.toJson(run.plan(), run.settings().sendKeys()).toString();
    HttpRequest.Builder request =
        webhook
            .request("")
            .header("Content-Type", "application/json; charset=utf-8")
            .POST(BodyPublishers.ofString(body));
    Optional<String> failure = sender.send(webhook, request, run.settings().timeout());
    failure.ifPresent(
        why ->
            LOG.warn(
                "The webhook of plan {} did not take the notification of {} on {} ({})",
                run.plan(),
                notification.rule(),
                notification.date(),
                why));
    return failure.isEmpty();
  }

  private static void write(RunSummary run, Path directory, PrometheusGauges metrics) {
    try {
      metrics.write(directory, run.settings().job() + "." + run.plan() + ".prom");
    } catch (IOException e) {
      LOG.warn("The metrics of plan {} were not written: {}", run.plan(), e.toString());
    }
  }

  private void push(RunSummary run, SecretUrl gateway, PrometheusGauges metrics) {
    HttpRequest.Builder request =
        gateway
            .request("/metrics/job/" + run.settings().job() + "/plan/" + run.plan())
            .header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            .PUT(BodyPublishers.ofString(metrics.toString()));
    sender
        .send(gateway, request, run.settings().timeout())
        .ifPresent(
            why -> LOG.warn("The Pushgateway took no metrics of plan {} ({})", run.plan(), why));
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
