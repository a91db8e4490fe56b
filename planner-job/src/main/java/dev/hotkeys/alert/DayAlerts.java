package dev.hotkeys.alert;

import dev.hotkeys.schema.Alert;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;

/**
 * The alerts of one day.
 *
 * @param judged the rules that had enough data. The others neither fire nor recover.
 */
public record DayAlerts(LocalDate date, List<Alert> alerts, Set<Rule> judged) {}
