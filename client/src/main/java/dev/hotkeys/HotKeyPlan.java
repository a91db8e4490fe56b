package dev.hotkeys;

import dev.hotkeys.internal.lookup.LookupResult;
import dev.hotkeys.internal.match.Installation;
import dev.hotkeys.internal.match.Marker;
import dev.hotkeys.internal.rewrite.SaltColumn;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Guard;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.SparkVersions;
import dev.hotkeys.schema.Input.KeyPart;
import dev.hotkeys.schema.PlanVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** One version of a plan, or the reason why there is none. It never changes once looked up. */
public final class HotKeyPlan {
  private final LookupResult found;
  private final List<DataType> keyTypes;
  private final Map<List<@Nullable String>, HotKey> byText = new HashMap<>();

  HotKeyPlan(LookupResult found) {
    this.found = found;
    this.keyTypes =
        found.version().stream()
            .flatMap(version -> version.input().key().stream())
            .map(KeyPart::type)
            .map(KeyTypes::named)
            .toList();
    hotKeys().forEach(key -> byText.putIfAbsent(key.key(), key));
  }

  /** Everything that the planner recorded; empty if no usable version was found. */
  public Optional<PlanVersion> version() {
    return found.version();
  }

  /** Why there is no version. */
  public Optional<String> problem() {
    return version().isPresent() ? Optional.empty() : Optional.of(found.problem());
  }

  /** The hot keys, heaviest first. */
  public List<HotKey> hotKeys() {
    return version().map(PlanVersion::hotKeys).orElse(List.of());
  }

  /**
   * The key, if it is hot. Give one value for each part of the key, already normalized: a Java
   * value such as a {@code Long} or a {@code LocalDate}, its text, or null.
   */
  public Optional<HotKey> lookup(@Nullable Object @Nullable ... key) {
    @Nullable Object[] parts = key == null ? new Object[1] : key;
    if (parts.length != keyTypes.size()) {
      return Optional.empty();
    }
    List<@Nullable String> text = new ArrayList<>();
    for (int i = 0; i < parts.length; i++) {
      Object part = parts[i];
      DataType type = keyTypes.get(i);
      if (part == null) {
        text.add(null);
        continue;
      }
      Optional<Literal> value =
          part instanceof String string
              ? KeyTypes.fromText(string, type)
              : withoutLoss(Expressions.literal(part), type);
      if (value.isEmpty()) {
        return Optional.empty();
      }
      text.add(KeyTypes.toText(value.get().value(), type));
    }
    return Optional.ofNullable(byText.get(text));
  }

  private static Optional<Literal> withoutLoss(Literal value, DataType type) {
    return KeyTypes.convert(value, type, "UTC")
        .filter(
            converted ->
                KeyTypes.convert(converted, value.dataType(), "UTC")
                    .filter(value::equals)
                    .isPresent());
  }

  /**
   * Marks {@code skewed} so that the joins and windows on this plan's key are rewritten. The result
   * has the same rows and columns, and so does every query built on it.
   */
  public <T> Dataset<T> apply(Dataset<T> skewed) {
    return Guard.orPlain(
        skewed.sparkSession(),
        "marking the input",
        () -> {
          Installation.ensure(skewed.sparkSession());
          Marker marker = Marker.of(found.plan(), skewed.queryExecution().analyzed(), () -> found);
          return skewed.filter(SparkVersions.column(marker.condition()));
        },
        () -> skewed);
  }

  /**
   * An {@code int} column of {@code input} that is 0 for ordinary keys and spreads each hot key
   * over its salts, for your own aggregations and writes. A retried task gives each row the same
   * salt. It reads the columns of {@code input}, so select the ones you need first.
   */
  public Column saltColumn(Dataset<?> input, Column... key) {
    return SaltColumn.of(version(), input, key);
  }

  @Override
  public String toString() {
    return version()
        .map(version -> version.id() + ", " + hotKeys().size() + " hot keys")
        .orElse(found.plan() + ", no version: " + found.problem());
  }
}
