package dev.hotkeys.internal.format;

import static dev.hotkeys.internal.format.PlanJson.MAPPER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotkeys.HotKey;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns a version into the table's rows and back. Row 0 is the summary and each further row is a
 * key. A row maps column names to strings, numbers and booleans, and lacks the columns that are
 * null.
 */
public final class TableRows {
  public static final List<String> RECORD_KEY = List.of("version", "position");
  public static final List<String> PARTITION_COLUMNS = List.of("plan", "data_date");

  private static final String POSITION = "position";
  private static final String SUMMARY = "summary";
  private static final String KEY = "key";
  private static final String KEYS = "keys";
  private static final String KEY_COUNT = "key_count";

  private TableRows() {}

  /** The table's Avro schema, as JSON. */
  public static String avroSchema() {
    try (InputStream schema = PlanVersion.class.getResourceAsStream("hot_keys.avsc")) {
      return new String(Objects.requireNonNull(schema).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<Map<String, Object>> toRows(PlanVersion version) {
    ObjectNode summary = PlanJson.toJson(version);
    JsonNode keys = summary.remove(KEYS);
    summary.put(KEY_COUNT, keys.size());

    List<Map<String, Object>> rows = new ArrayList<>();
    ObjectNode first = MAPPER.valueToTree(version.totals());
    rows.add(row(version, 0, first.put(SUMMARY, summary.toString())));
    for (JsonNode key : keys) {
      rows.add(row(version, rows.size(), ((ObjectNode) key).put(KEY, key.get(KEY).toString())));
    }
    return rows;
  }

  /** Reads the rows of one version, in any order, and fails unless all of them are there. */
  public static PlanVersion fromRows(List<Map<String, Object>> rows) throws IOException {
    HotKey[] keys = new HotKey[Math.max(0, rows.size() - 1)];
    String summary = "";
    for (Map<String, Object> row : rows) {
      int position = column(row, POSITION, Integer.class);
      if (position == 0) {
        summary = column(row, SUMMARY, String.class);
      } else if (position > 0 && position <= keys.length) {
        keys[position - 1] = key(row);
      }
    }
    if (!(MAPPER.readTree(summary) instanceof ObjectNode json)) {
      throw new IOException("it has no summary row");
    }
    if (keys.length != json.path(KEY_COUNT).asInt() || Arrays.asList(keys).contains(null)) {
      throw new IOException("it does not have its " + json.path(KEY_COUNT) + " keys");
    }
    json.putArray(KEYS);
    PlanVersion head = PlanJson.fromJson(json);
    return new PlanVersion(
        head.plan(),
        head.date(),
        head.version(),
        head.restoredFrom(),
        head.input(),
        head.totals(),
        head.partner(),
        head.policy(),
        head.promise(),
        head.capsHit(),
        List.of(keys),
        head.alerts());
  }

  private static HotKey key(Map<String, Object> row) throws IOException {
    List<@Nullable String> parts = new ArrayList<>();
    for (JsonNode part : MAPPER.readTree(column(row, KEY, String.class))) {
      parts.add(part.textValue());
    }
    return new HotKey(
        parts,
        column(row, "rows", Long.class),
        column(row, "rows_min", Long.class),
        column(row, "rows_max", Long.class),
        column(row, "bytes", Long.class),
        column(row, "bytes_min", Long.class),
        column(row, "bytes_max", Long.class),
        column(row, "cost", Long.class),
        column(row, "cost_min", Long.class),
        column(row, "cost_max", Long.class),
        column(row, "partner_rows", Long.class),
        column(row, "partner_bytes", Long.class),
        column(row, "hot", Boolean.class),
        column(row, "salts", Integer.class),
        column(row, "partner_salts", Integer.class),
        column(row, "reason", String.class));
  }

  private static <T> T column(Map<String, Object> row, String name, Class<T> type)
      throws IOException {
    Object value = row.get(name);
    if (value == null || !type.isInstance(value)) {
      throw new IOException("a row lacks the column " + name);
    }
    return type.cast(value);
  }

  private static Map<String, Object> row(PlanVersion version, int position, ObjectNode columns) {
    columns
        .put("format_version", TableLayout.FORMAT_VERSION)
        .put("plan", version.plan())
        .put("data_date", version.date().toString())
        .put("version", version.version())
        .put(POSITION, position);
    Map<String, Object> row = new HashMap<>();
    for (var column : columns.properties()) {
      JsonNode value = column.getValue();
      row.put(
          column.getKey(),
          value.isNumber()
              ? value.numberValue()
              : value.isBoolean() ? value.booleanValue() : value.asText());
    }
    return row;
  }
}
