package dev.hotkeys.source;

import static org.apache.spark.sql.functions.count;

import dev.hotkeys.config.Setting;
import dev.hotkeys.config.SourceSettings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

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
        switch (file.isPresent() ? format.name() : "") {
          case "csv" -> csv(format, new TextLayout(files, file.get(), format.options()));
          case "json" -> json(format, new TextLayout(files, file.get(), format.options()));
          case "parquet" -> parquet(format);
          default -> load(format);
        };
    return Optional.of(rows).filter(any -> !any.schema().isEmpty());
  }

  private Dataset<Row> parquet(FileFormat format) {
    Dataset<Row> rows = load(format);
    return ParquetBatches.sessionFor(rows, files)
        .map(session -> format.reader(session, settings.schema()).load(path.text()))
        .orElse(rows);
  }

  private Dataset<Row> csv(FileFormat format, TextLayout layout) {
    if (format.isStrict()) {
      layout.checkCsv();
    }
    Dataset<Row> rows = load(format);
    // Spark would compare the header with the names that it made up itself, and refuse it.
    boolean madeUp = settings.schema().isEmpty() && layout.hasBlankOrRepeatedNames();
    return madeUp && rows.inputFiles().length == 1
        ? load(format.with(Map.of("enforceSchema", "true")))
        : rows;
  }

  private Dataset<Row> json(FileFormat format, TextLayout layout) throws IOException {
    layout.checkJson(
        settings
            .schema()
            .map(ddl -> List.of(StructType.fromDDL(ddl.text()).fieldNames()))
            .orElse(List.of()),
        spark.sessionState().conf().caseSensitiveAnalysis());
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
