package dev.hotkeys.config;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where rows come from.
 *
 * @param location the path, the table's name or the query; for a connector, its format
 * @param schema the columns as DDL, in place of those that the files declare
 */
public record SourceSettings(
    Kind kind,
    Setting location,
    Optional<Setting> format,
    Optional<Setting> schema,
    Map<String, String> options,
    Optional<Setting> dateColumn,
    Optional<Setting> filter) {

  /** A connector, such as JDBC, is given by its format and options alone. */
  public enum Kind {
    PATH,
    TABLE,
    SQL,
    CONNECTOR
  }

  static SourceSettings read(Block source) {
    source.allowing("path", "table", "sql", "format", "schema", "options", "date-column", "filter");
    List<String> given = Stream.of("path", "table", "sql").filter(source::has).toList();
    boolean connector = given.isEmpty() && source.has("format") && source.has("options");
    if (given.size() != 1 && !connector) {
      throw source.refuse(
          given.isEmpty() ? "says nothing to read" : "has " + String.join(" and ", given),
          "Give exactly one of path, table and sql");
    }
    Kind kind = connector ? Kind.CONNECTOR : Kind.valueOf(given.get(0).toUpperCase(Locale.ROOT));
    List<String> meaningless =
        switch (kind) {
          case TABLE -> List.of("format", "schema");
          case SQL -> List.of("format", "schema", "options");
          case PATH, CONNECTOR -> List.of();
        };
    for (String name : meaningless) {
      if (source.has(name)) {
        throw source.refuse(name, "has no meaning beside " + given.get(0), "Remove it");
      }
    }
    return new SourceSettings(
        kind,
        source.text(connector ? "format" : given.get(0)),
        source.optionalText("format"),
        source.optionalText("schema"),
        source.has("options") ? source.block("options").flattened() : Map.of(),
        source.optionalText("date-column"),
        source.optionalText("filter"));
  }

  /** Equal for sources that give the same rows, wherever in the file they were written. */
  public List<Object> identity() {
    return List.of(
        kind,
        location.text(),
        options,
        Stream.of(format, schema, dateColumn, filter).map(set -> set.map(Setting::text)).toList());
  }

  /** Leaves out the location and the options, which may hold secrets. */
  @Override
  public String toString() {
    return "the source at " + location.origin();
  }
}
