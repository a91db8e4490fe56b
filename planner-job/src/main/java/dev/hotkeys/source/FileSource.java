package dev.hotkeys.source;

import static org.apache.spark.sql.functions.count;

import dev.hotkeys.config.Setting;
import dev.hotkeys.config.SourceSettings;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Opens the files of one day.
 *
 * @param path with its date filled in
 * @param options the user's, with their dates filled in
 */
record FileSource(
    SparkSession spark,
    SourceSettings settings,
    SourceFiles files,
    Setting path,
    Map<String, String> options) {

  /** Empty if there are no files with anything in them. */
  Optional<Dataset<Row>> load() throws IOException {
    Optional<Path> file = files.anyFile(path.text());
    // A Hudi table may keep all of its rows in hidden log files.
    Optional<FileFormat> table = FileFormat.ofTable(files, new Path(path.text()));
    if (file.isEmpty() && table.isEmpty()) {
      return Optional.empty();
    }
    Optional<FileFormat> known =
        settings.format().map(name -> FileFormat.named(name.text())).or(() -> table);
    FileFormat format =
        (known.isPresent() ? known.get() : FileFormat.infer(files, path, file.orElseThrow()))
            .with(options);
    String mode = format.options().getOrDefault("mode", FileFormat.STRICT);
    if (format.name().matches("csv|json")
        && !mode.matches("(?i)FAILFAST|DROPMALFORMED|PERMISSIVE")) {
      // Spark would take it for PERMISSIVE.
      throw path.refuse(
          "the reader option mode cannot be " + mode, "Use FAILFAST, DROPMALFORMED or PERMISSIVE");
    }
    Dataset<Row> rows =
        switch (format.name()) {
          case "csv" -> csv(format);
          case "json" -> json(format);
          default -> load(format);
        };
    return Optional.of(rows).filter(any -> !any.schema().isEmpty());
  }

  /**
   * A lone file has no other header to agree with, and Spark would refuse it for differing from the
   * names that it made up itself, as for the first column of a file from pandas.
   */
  private Dataset<Row> csv(FileFormat format) {
    Dataset<Row> rows = load(format);
    return settings.schema().isEmpty() && !rows.schema().isEmpty() && rows.inputFiles().length == 1
        ? format
            .with(Map.of("enforceSchema", "true"))
            .reader(spark, Optional.empty())
            .schema(rows.schema())
            .load(path.text())
        : rows;
  }

  private Dataset<Row> json(FileFormat format) {
    try {
      return load(format);
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      if (ReadFailure.UNPARSABLE.fits(e)) {
        // Inference does not say which file is at fault. A scan fails too, and does.
        format
            .reader(spark, Optional.empty())
            .schema("_ STRING")
            .load(path.text())
            .agg(count("_"))
            .head();
      }
      throw e;
    }
  }

  private Dataset<Row> load(FileFormat format) {
    return format.reader(spark, settings.schema()).load(path.text());
  }
}
