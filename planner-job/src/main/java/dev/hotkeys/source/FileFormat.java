package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.SparkSession;

/**
 * A Spark data source, and the options that it gets unless the user sets them. Text formats are
 * read strictly, because Spark's own default turns a row that it cannot parse into nulls.
 */
record FileFormat(String name, Map<String, String> options) {
  static final String STRICT = "FAILFAST";

  /** The name of an Iceberg table's metadata file, as a Hadoop table or a catalog writes it. */
  private static final Pattern ICEBERG_METADATA =
      Pattern.compile("(v\\d+|\\d+-[\\p{XDigit}-]{36})(\\.gz)?\\.metadata\\.json(\\.gz)?");

  private static final String QUOTES = "unescapedQuoteHandling";
  private static final Map<String, String> STRICT_JSON = Map.of("mode", STRICT);
  private static final Map<String, String> STRICT_CSV =
      Map.of(
          "mode", STRICT,
          "header", "true",
          "escape", "\"",
          // Compares each file's header with the first, where Spark would go by position.
          "enforceSchema", "false",
          // Spark counts a row's fields only when it parses all of them.
          "columnPruning", "false");

  static FileFormat named(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "csv" -> new FileFormat("csv", STRICT_CSV);
      case "tsv" -> {
        Map<String, String> options = new HashMap<>(STRICT_CSV);
        options.put("delimiter", "\t");
        yield new FileFormat("csv", options);
      }
      case "json", "jsonl", "ndjson" -> new FileFormat("json", STRICT_JSON);
      case "parquet", "orc" -> new FileFormat(name.toLowerCase(Locale.ROOT), Map.of());
      default -> new FileFormat(name, Map.of());
    };
  }

  /** With these options over its own. Their names ignore case, as they do in Spark. */
  FileFormat with(Map<String, String> overrides) {
    Map<String, String> merged = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    merged.putAll(options);
    merged.putAll(overrides);
    if (name.equals("csv") && STRICT.equalsIgnoreCase(merged.get("mode"))) {
      // Spark would keep the field's quotes as part of its value.
      merged.putIfAbsent(QUOTES, "RAISE_ERROR");
    }
    return new FileFormat(name, merged);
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
    return files.hasFolder(folder, "metadata")
            && files.hasFile(new Path(folder, "metadata"), ICEBERG_METADATA)
        ? Optional.of(named("iceberg"))
        : Optional.empty();
  }

  /** The format that a file's name gives away, unless the file belongs to a table. */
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
