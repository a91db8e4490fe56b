package dev.hotkeys.notify;

import dev.hotkeys.alert.DayAlerts;
import dev.hotkeys.alert.Rule;
import dev.hotkeys.notify.Notification.Transition;
import dev.hotkeys.schema.Alert;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The latest result of each of a plan's rules, and what the webhook has been told of it.
 *
 * @param rules by name
 * @param pending the notifications that are not yet delivered, oldest first
 */
record AlertState(Map<String, RuleState> rules, List<Notification> pending) {
  static final AlertState EMPTY = new AlertState(Map.of(), List.of());

  /** Past this many undelivered notifications, the oldest are dropped. */
  private static final int MAX_PENDING = 200;

  /**
   * One rule.
   *
   * @param date the newest day that it judged
   * @param alert what it raised on that day
   * @param since the first day of its latest breach
   * @param told the worst level that has been queued for that breach; null once its recovery is
   *     queued
   */
  record RuleState(
      LocalDate date, @Nullable Alert alert, LocalDate since, Alert.@Nullable Level told) {
    RuleState {
      Objects.requireNonNull(date);
      Objects.requireNonNull(since);
    }
  }

  AlertState {
    rules = Map.copyOf(rules);
    pending = List.copyOf(pending);
  }

  /** Records a day's alerts. A rule that has already judged a later day keeps its state. */
  AlertState after(DayAlerts day, LocalDate latestDate) {
    Map<String, RuleState> next = new HashMap<>(rules);
    for (Rule rule : day.judged()) {
      RuleState was =
          rules.getOrDefault(rule.toString(), new RuleState(day.date(), null, day.date(), null));
      // A stored date in the future is ignored, or every real day would look like a backfill.
      if (was.date().isAfter(day.date()) && !was.date().isAfter(latestDate)) {
        continue;
      }
      Alert alert = day.alerts().stream().filter(rule::raised).findFirst().orElse(null);
      boolean starts = alert != null && was.alert() == null && was.told() == null;
      next.put(
          rule.toString(),
          new RuleState(day.date(), alert, starts ? day.date() : was.since(), was.told()));
    }
    return new AlertState(next, pending);
  }

  /** Queues a notification for each rule that has started, got worse or recovered. */
  AlertState announce() {
    Map<String, RuleState> next = new HashMap<>(rules);
    List<Notification> queue = new ArrayList<>(pending);
    for (Rule rule : Rule.values()) {
      RuleState now = rules.get(rule.toString());
      Transition change = now == null ? null : change(now.alert(), now.told());
      if (now == null || change == null) {
        continue;
      }
      Alert alert = now.alert();
      if (alert != null || !rule.isEvent()) {
        queue.add(new Notification(change, rule.toString(), now.date(), now.since(), alert));
      }
      next.put(
          rule.toString(),
          new RuleState(now.date(), alert, now.since(), alert == null ? null : alert.level()));
    }
    return new AlertState(
        next, queue.subList(Math.max(0, queue.size() - MAX_PENDING), queue.size()));
  }

  private static @Nullable Transition change(@Nullable Alert alert, Alert.@Nullable Level told) {
    if (alert == null) {
      return told == null ? null : Transition.RECOVERED;
    }
    if (told == null) {
      return Transition.FIRING;
    }
    return alert.level().compareTo(told) > 0 ? Transition.WORSE : null;
  }
}
