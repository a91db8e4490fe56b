package dev.hotkeys.notify;

import dev.hotkeys.alert.Judgement;
import dev.hotkeys.alert.Rule;
import dev.hotkeys.notify.Notification.Change;
import dev.hotkeys.schema.Alert;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where each rule of a plan stands, and what the webhook knows of it.
 *
 * @param rules by name
 * @param pending the notifications that are not yet delivered, oldest first
 */
record Ledger(Map<String, Standing> rules, List<Notification> pending) {
  static final Ledger EMPTY = new Ledger(Map.of(), List.of());

  /** Past this many undelivered notifications, the oldest go. */
  private static final int MAX_PENDING = 200;

  /**
   * One rule.
   *
   * @param date the newest day that it judged
   * @param alert what it raised on that day
   * @param since the first day of its latest breach
   * @param told the worst level that the webhook has had of that breach, until its recovery
   */
  record Standing(
      LocalDate date, @Nullable Alert alert, LocalDate since, Alert.@Nullable Level told) {
    Standing {
      Objects.requireNonNull(date);
      Objects.requireNonNull(since);
    }
  }

  Ledger {
    rules = Map.copyOf(rules);
    pending = List.copyOf(pending);
  }

  /** Takes a day in, for each rule that has judged no later one. */
  Ledger after(Judgement day, LocalDate latestDate) {
    Map<String, Standing> next = new HashMap<>(rules);
    for (Rule rule : day.judged()) {
      Standing was =
          rules.getOrDefault(rule.toString(), new Standing(day.date(), null, day.date(), null));
      // A mistyped year must not make every real day look like a backfill.
      if (was.date().isAfter(day.date()) && !was.date().isAfter(latestDate)) {
        continue;
      }
      Alert alert = day.alerts().stream().filter(rule::raised).findFirst().orElse(null);
      boolean starts = alert != null && was.alert() == null && was.told() == null;
      next.put(
          rule.toString(),
          new Standing(day.date(), alert, starts ? day.date() : was.since(), was.told()));
    }
    return new Ledger(next, pending);
  }

  /** Queues a notification for each rule that has started, got worse or recovered. */
  Ledger announce() {
    Map<String, Standing> next = new HashMap<>(rules);
    List<Notification> queue = new ArrayList<>(pending);
    for (Rule rule : Rule.values()) {
      Standing now = rules.get(rule.toString());
      Change change = now == null ? null : change(now.alert(), now.told());
      if (now == null || change == null) {
        continue;
      }
      Alert alert = now.alert();
      if (alert != null || !rule.isEvent()) {
        queue.add(new Notification(change, rule.toString(), now.date(), now.since(), alert));
      }
      next.put(
          rule.toString(),
          new Standing(now.date(), alert, now.since(), alert == null ? null : alert.level()));
    }
    return new Ledger(next, queue.subList(Math.max(0, queue.size() - MAX_PENDING), queue.size()));
  }

  Ledger withoutOldest(int count) {
    return new Ledger(rules, pending.subList(count, pending.size()));
  }

  private static @Nullable Change change(@Nullable Alert alert, Alert.@Nullable Level told) {
    if (alert == null) {
      return told == null ? null : Change.RECOVERED;
    }
    if (told == null) {
      return Change.FIRING;
    }
    return alert.level().compareTo(told) > 0 ? Change.WORSE : null;
  }
}
