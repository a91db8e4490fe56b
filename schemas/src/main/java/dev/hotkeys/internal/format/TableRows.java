package dev.hotkeys.internal.format;

import static dev.hotkeys.internal.format.PlanJson.MAPPER;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hotkeys.HotKey;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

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

  private static final SnakeCaseStrategy SNAKE_CASE = new SnakeCaseStrategy();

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

  /**
   * Reads the rows of one version, in any order, and fails unless all of them are there. Numbers
   * and booleans may be given as text.
   */
  public static PlanVersion fromRows(List<Map<String, Object>> rows) throws IOException {
    NavigableMap<Integer, ObjectNode> byPosition = new TreeMap<>();
    for (Map<String, Object> row : rows) {
      ObjectNode columns = MAPPER.valueToTree(row);
      byPosition.put(columns.path(POSITION).asInt(-1), columns);
    }
    ObjectNode first = byPosition.remove(0);
    if (first == null
        || !(MAPPER.readTree(first.path(SUMMARY).asText()) instanceof ObjectNode json)) {
      throw new IOException("it has no summary row");
    }
    int count = json.path(KEY_COUNT).asInt();
    if (rows.size() != count + 1 || byPosition.subMap(1, count + 1).size() != count) {
      throw new IOException("it does not have its " + count + " keys");
    }
    ArrayNode keys = json.putArray(KEYS);
    for (ObjectNode key : byPosition.values()) {
      for (RecordComponent column : HotKey.class.getRecordComponents()) {
        String name = SNAKE_CASE.translate(column.getName());
        key.required(name);
        // No checksum covers a file's footer, and a column that it wrongly calls required reads as
        // other numbers.
        if (first.has(name)) {
          throw new IOException("its summary row has a value for " + name);
        }
      }
      // Nor does one cover a page's header, and Booleans past a size that is too small read as
      // false.
      if (!key.get("hot").asBoolean() && key.get("salts").asInt() > 1) {
        throw new IOException("a key that is not hot has salts");
      }
      keys.add(key.<ObjectNode>set(KEY, MAPPER.readTree(key.get(KEY).asText())));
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
    return MAPPER.convertValue(columns, new TypeReference<>() {});
  }
}
