package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/**
 * A Spark data source, and the options that it gets unless the user sets them. Text formats are
 * read strictly, because Spark's own default turns a row that it cannot parse into nulls.
 */
record FileFormat(String name, Map<String, String> options) {
  private static final Map<String, String> STRICT_JSON = Map.of("mode", "FAILFAST");
  private static final Map<String, String> STRICT_CSV =
      Map.of(
          "mode", "FAILFAST",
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
      default -> new FileFormat(name, Map.of());
    };
  }

  /** The format that a table's own folder, or else the name of one of its files, gives away. */
  static FileFormat infer(SourceFiles files, Setting path, Path file) throws IOException {
    if (files.hasFolder(path.text(), "_delta_log")) {
      return named("delta");
    }
    if (files.hasFolder(path.text(), ".hoodie")) {
      return named("hudi");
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
