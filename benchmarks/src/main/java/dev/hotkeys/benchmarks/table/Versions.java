package dev.hotkeys.benchmarks.table;

import dev.hotkeys.HotKey;
import dev.hotkeys.schema.Alert;
import dev.hotkeys.schema.Input;
import dev.hotkeys.schema.Load;
import dev.hotkeys.schema.Partner;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.Policy;
import dev.hotkeys.schema.Promise;
import dev.hotkeys.schema.Totals;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;

/** Made-up versions in which no two fields have the same value. */
public final class Versions {
  public static final String PLAN = "events";
  public static final LocalDate DAY = LocalDate.of(2026, 7, 17);

  private Versions() {}

  public static PlanVersion version(LocalDate date, int keys) {
    return version(
        PLAN, date, IntStream.range(0, keys).mapToObj(i -> key(List.of("k" + i), i)).toList());
  }

  public static PlanVersion version(String plan, LocalDate date, List<HotKey> keys) {
    Load thresholds = new Load(100, 200, 300);
    var part = new Input.KeyPart("upper(k)", "string", "upper(k)", List.of("k"));
    return new PlanVersion(
        plan,
        date,
        "",
        null,
        new Input("table events", null, "events", null, List.of(part), List.of("UNKNOWN"), null),
        new Totals(1_000_000, 9_000_000_000L, 2_000_000, 7, 70, 320, 3200, 1),
        new Partner("table products", 500, 5000, new Partner.Duplicates(2, 3)),
        new Policy(thresholds, new Load(400, 500, 600), new Policy.Caps(1000, 256, 1 << 30), 3),
        new Promise(thresholds, true),
        List.of("salts"),
        keys,
        List.of(new Alert("unknown-share", Alert.Level.ERROR, "Up", "Ask", 0.32, 0.01, List.of())));
  }

  public static HotKey key(List<String> parts, int rank) {
    long n = 1_000_000 - 20L * rank;
    return new HotKey(
        parts,
        n,
        n - 1,
        n + 1,
        n + 3,
        n + 2,
        n + 4,
        n + 6,
        n + 5,
        n + 7,
        n + 8,
        n + 9,
        true,
        32,
        2,
        "%s rows reach the threshold of 100, and need 23 tasks".formatted(n));
  }
}
