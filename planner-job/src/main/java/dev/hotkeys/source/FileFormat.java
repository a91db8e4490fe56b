package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * A Spark data source with its options, whose names ignore case as they do in Spark. CSV and JSON
 * are strict by default, because Spark's own default turns a malformed row into nulls.
 */
record FileFormat(String name, Map<String, String> options) {
  private static final String STRICT = "FAILFAST";

  static FileFormat named(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      // Spark counts a row's fields only when it parses all of them.
      case "csv" ->
          new FileFormat(
              "csv",
              Map.of("mode", STRICT, "header", "true", "escape", "\"", "columnPruning", "false"));
      case "tsv" -> named("csv").with(Map.of("delimiter", "\t"));
      case "json", "jsonl", "ndjson" -> new FileFormat("json", Map.of("mode", STRICT));
      default -> new FileFormat(name, Map.of());
    };
  }

  FileFormat with(Map<String, String> overrides) {
    Map<String, String> merged = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    merged.putAll(options);
    merged.putAll(overrides);
    return new FileFormat(name, merged);
  }

  FileFormat withDefaults(Map<String, String> defaults) {
    return new FileFormat(name, defaults).with(options);
  }

  boolean isText() {
    return name.equals("csv") || name.equals("json");
  }

  boolean sets(String option) {
    return options.containsKey(option);
  }

  boolean isOn(String option) {
    return Boolean.parseBoolean(options.get(option));
  }

  boolean isMode(String mode) {
    return mode.equalsIgnoreCase(options.get("mode"));
  }

  boolean isStrict() {
    return isMode(STRICT);
  }

  /** The scan of files that the rows come from, if it is the first thing that they read. */
  static Optional<HadoopFsRelation> scanOf(Dataset<Row> rows) {
    return rows.queryExecution().analyzed().collectLeaves().head() instanceof LogicalRelation leaf
            && leaf.relation() instanceof HadoopFsRelation files
        ? Optional.of(files)
        : Optional.empty();
  }

  DataFrameReader reader(SparkSession spark, Optional<Setting> schema) {
    DataFrameReader reader = spark.read().format(name).options(options);
    return schema.map(ddl -> reader.schema(ddl.text())).orElse(reader);
  }

  /** The format of the table whose own folder this is. */
  static Optional<FileFormat> ofTable(SourceFiles files, Path folder) throws IOException {
    if (files.hasFolder(folder, "_delta_log")) {
      return Optional.of(named("delta"));
    }
    if (files.hasFolder(folder, ".hoodie")) {
      return Optional.of(named("hudi"));
    }
    return new IcebergFolder(files, folder).isTable()
        ? Optional.of(named("iceberg"))
        : Optional.empty();
  }

  /** The format that a file's extension names. A file that belongs to a table is refused. */
  static FileFormat infer(SourceFiles files, Setting path, Path file) throws IOException {
    for (Path folder = file.getParent(); folder != null; folder = folder.getParent()) {
      Optional<FileFormat> table = ofTable(files, folder);
      if (table.isPresent()) {
        throw path.refuse(
            "%s has files of the %s table %s, which also keeps rows that were replaced or deleted"
                .formatted(path.text(), table.get().name(), folder),
            "Give the table's own folder, and select rows with date-column or a filter");
      }
    }
    String extension =
        file.getName()
            .toLowerCase(Locale.ROOT)
            .replaceFirst("\\.(gz|bz2|zst|lz4|snappy|deflate)$", "")
            .replaceFirst(".*\\.", "");
    if (!extension.matches("parquet|orc|avro|csv|tsv|json|jsonl|ndjson")) {
      throw path.refuse(
          "the name of " + file + " does not tell its format",
          "Set the format, such as parquet, orc, csv or json");
    }
    return named(extension);
  }
}
