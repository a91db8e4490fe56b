package dev.hotkeys.source;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.catalyst.Scala;
import dev.hotkeys.catalyst.Versions;
import dev.hotkeys.config.Setting;
import dev.hotkeys.config.SourceSettings;
import dev.hotkeys.config.SourceSettings.Kind;
import dev.hotkeys.lookup.Secrets;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.python.PythonUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.types.BooleanType;
import org.jspecify.annotations.Nullable;

/** The one place where configured input becomes a data set. Several threads may use it. */
public final class Source {
  private static final String UNPARSABLE =
      "MALFORMED_|Malformed |CSV header does not conform|Number of column in CSV header";
  private static final String NOT_THIS_FORMAT =
      "is not a Parquet file|CANNOT_READ_FILE_FOOTER|Malformed ORC|[Nn]ot a gzip file"
          + "|Unexpected end of input stream|PARQUET_COLUMN_DATA_TYPE_MISMATCH";
  private static final String BAD_VALUE =
      "CAST_INVALID_INPUT|CAST_OVERFLOW|DIVIDE_BY_ZERO|ARITHMETIC_OVERFLOW|CANNOT_PARSE_TIMESTAMP"
          + "|INVALID_ARRAY_INDEX|USER_RAISED_EXCEPTION";

  private final SparkSession spark;
  private final SourceSettings settings;
  private final @Nullable SourceFiles files;

  /** Opening lists files and may infer a schema, so what was opened is kept until it is done. */
  private final Map<LocalDate, Optional<Dataset<Row>>> opened = new ConcurrentHashMap<>();

  private Source(SparkSession spark, SourceSettings settings, @Nullable SourceFiles files) {
    this.spark = spark;
    this.settings = settings;
    this.files = files;
  }

  public static Source open(SparkSession spark, SourceSettings settings) {
    SourceFiles files =
        settings.kind() == Kind.PATH
            ? SourceFiles.open(
                spark.sessionState().newHadoopConfWithOptions(scalaMap(settings.options())),
                settings.location())
            : null;
    return new Source(spark, settings, files);
  }

  /** Whether different days give different rows. */
  public boolean isDated() {
    return movesDaily()
        || settings.dateColumn().isPresent()
        || settings.filter().map(Setting::text).filter(DateTemplate::isIn).isPresent();
  }

  /** The rows of a day; empty if there is no file for it. */
  public Optional<Dataset<Row>> read(LocalDate day) {
    return opened
        .computeIfAbsent(movesDaily() ? day : LocalDate.MIN, any -> load(day))
        .map(rows -> select(rows, day));
  }

  /** Frees what was kept for a day that will not be read again. */
  public void release(LocalDate day) {
    opened.remove(day);
  }

  /** The source in words, with no secret and no option in it. */
  public String description() {
    String location = files == null ? settings.location().text() : files.template().text();
    String what =
        switch (settings.kind()) {
          case PATH -> location;
          case TABLE -> "table " + location;
          case SQL -> "query " + location.strip().replaceAll("\\s+", " ");
          case CONNECTOR -> location + " source";
        };
    return redact(what + settings.filter().map(filter -> " where " + filter.text()).orElse(""));
  }

  /** The qualified path, with its date left as a placeholder; null for other sources. */
  public @Nullable String path() {
    return files == null ? null : redact(files.template().text());
  }

  /** The table's full name in lower case; null for other sources. */
  public @Nullable String table(LocalDate day) {
    if (settings.kind() != Kind.TABLE) {
      return null;
    }
    String name = DateTemplate.fill(settings.location(), day).text();
    if (spark.table(name).queryExecution().analyzed() instanceof SubqueryAlias alias) {
      List<String> parts = new ArrayList<>(Scala.list(alias.identifier().qualifier()));
      parts.add(alias.identifier().name());
      name = String.join(".", parts);
    }
    return name.toLowerCase(Locale.ROOT);
  }

  /** Puts a failure to open or scan this source into the user's terms. */
  public HotKeysException explain(Exception thrown) {
    if (thrown instanceof HotKeysException known) {
      return known;
    }
    Setting where = settings.location();
    String problem = "cannot read " + description() + ": ";
    String cause = problem + redact(SparkErrors.cause(thrown));
    if (SparkErrors.mentions(thrown, NOT_THIS_FORMAT)) {
      return where.refuse(cause, "Check the format, and replace any damaged file", thrown);
    }
    if (SparkErrors.mentions(thrown, UNPARSABLE)) {
      return where.refuse(
          cause,
          "Mend the file, or set the reader option that fits it: delimiter, escape, encoding, or"
              + " multiLine=true for records that span lines. mode=DROPMALFORMED skips bad rows",
          thrown);
    }
    if (SparkErrors.mentions(thrown, BAD_VALUE)) {
      return where.refuse(cause, "Write the plan's SQL so that it accepts every row", thrown);
    }
    if (thrown instanceof AnalysisException
        || SparkErrors.mentions(thrown, "DATA_SOURCE_NOT_FOUND")) {
      return where.refuse(
          problem + redact(SparkErrors.summary(thrown)),
          "Correct the source, and check that its connector is on the classpath",
          thrown);
    }
    return HotKeysException.failed(
        where.origin() + ": " + cause, "Check that the source is reachable, and run again", thrown);
  }

  private boolean movesDaily() {
    return DateTemplate.isIn(settings.location().text())
        || settings.options().values().stream().anyMatch(DateTemplate::isIn);
  }

  private Optional<Dataset<Row>> load(LocalDate day) {
    try {
      if (files != null) {
        return loadFiles(files, day);
      }
      Setting location = DateTemplate.fill(settings.location(), day);
      return Optional.of(
          switch (settings.kind()) {
            case TABLE -> withOptions(spark.read(), day).table(location.text());
            case SQL -> query(location);
            case PATH, CONNECTOR -> reader(FileFormat.named(location.text()), day).load();
          });
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      throw explain(e);
    }
  }

  private Optional<Dataset<Row>> loadFiles(SourceFiles files, LocalDate day) throws IOException {
    Setting path = DateTemplate.fill(files.template(), day);
    Optional<Path> file = files.anyFile(path.text());
    if (file.isEmpty()) {
      return Optional.empty();
    }
    FileFormat format =
        settings.format().isPresent()
            ? FileFormat.named(settings.format().get().text())
            : FileFormat.infer(files, path, file.get());
    return Optional.of(reader(format, day).load(path.text()))
        .filter(rows -> !rows.schema().isEmpty());
  }

  private DataFrameReader reader(FileFormat format, LocalDate day) {
    DataFrameReader reader = spark.read().format(format.name()).options(format.options());
    return withOptions(settings.schema().map(ddl -> reader.schema(ddl.text())).orElse(reader), day);
  }

  private DataFrameReader withOptions(DataFrameReader reader, LocalDate day) {
    String origin = settings.location().origin();
    settings
        .options()
        .forEach(
            (name, value) ->
                reader.option(name, DateTemplate.fill(new Setting(value, origin), day).text()));
    return reader;
  }

  /** Spark runs a command as soon as it sees one, so the text must parse as a query first. */
  private Dataset<Row> query(Setting sql) {
    try {
      spark
          .sessionState()
          .sqlParser()
          .parseQuery("(" + sql.text().replaceFirst(";\\s*$", "") + "\n)");
    } catch (ParseException e) {
      throw sql.refuse(
          "sql is not a query: " + redact(SparkErrors.summary(e)), "Write one SELECT statement");
    }
    return spark.sql(sql.text());
  }

  private Dataset<Row> select(Dataset<Row> all, LocalDate day) {
    Dataset<Row> rows =
        settings.dateColumn().map(column -> all.where(DayFilter.of(all, column, day))).orElse(all);
    if (settings.filter().isEmpty()) {
      return rows;
    }
    Setting filter = DateTemplate.fill(settings.filter().get(), day);
    Expression condition = RowExpressions.resolve(rows, "filter", filter);
    if (!(condition.dataType() instanceof BooleanType)) {
      throw filter.refuse(
          "filter '" + filter.text() + "' has the type " + condition.dataType().catalogString(),
          "Write a condition, as after WHERE");
    }
    return rows.where(Versions.column(condition));
  }

  /** Also removes the bare values of secret options, which drivers repeat in their errors. */
  private String redact(String text) {
    String clean = Secrets.redact(text);
    for (var option : settings.options().entrySet()) {
      String probe = option.getKey() + "=value";
      if (!option.getValue().isEmpty() && !Secrets.redact(probe).equals(probe)) {
        clean = clean.replace(option.getValue(), "***");
      }
    }
    return clean;
  }

  private static scala.collection.immutable.Map<String, String> scalaMap(Map<String, String> map) {
    return PythonUtils.toScalaMap(map);
  }
}
