package dev.hotkeys.schema;

import static dev.hotkeys.schema.PlanJson.MAPPER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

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
    try (InputStream schema = TableRows.class.getResourceAsStream("hot_keys.avsc")) {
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
    List<ObjectNode> ordered = new ArrayList<>();
    for (Map<String, Object> row : rows) {
      ObjectNode json = MAPPER.valueToTree(row);
      ordered.add(json);
    }
    ordered.sort(Comparator.comparingInt(row -> row.path(POSITION).asInt()));
    if (ordered.isEmpty()
        || !(MAPPER.readTree(ordered.get(0).path(SUMMARY).asText()) instanceof ObjectNode json)) {
      throw new IOException("it has no summary row");
    }
    ArrayNode keys = json.putArray(KEYS);
    for (ObjectNode row : ordered.subList(1, ordered.size())) {
      row.set(KEY, MAPPER.readTree(row.path(KEY).asText()));
      keys.add(row);
    }
    if (keys.size() != json.path(KEY_COUNT).asInt()) {
      throw new IOException("it has " + keys.size() + " keys of " + json.path(KEY_COUNT));
    }
    return PlanJson.fromJson(json);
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
