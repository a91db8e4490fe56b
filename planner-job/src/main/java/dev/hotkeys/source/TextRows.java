package dev.hotkeys.source;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.SparkVersions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.AtLeastNNonNulls;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/**
 * Conditions on CSV and JSON that let no bad row slip away. Even in its strict mode, Spark drops a
 * malformed row that fails a condition pushed into its parser, and never looks at an unused field.
 *
 * @param fields the columns that come from inside the files, and not from the names of folders
 */
record TextRows(HadoopFsRelation files, List<Attribute> fields) {
  private static final RefusedRow BLANK =
      new RefusedRow(
          "a row has separators and no values",
          "Remove it, or set the reader option mode=DROPMALFORMED to skip such rows, or"
              + " mode=PERMISSIVE to count them as null keys, as Spark does");

  /** Empty for any other format. */
  static Optional<TextRows> of(Dataset<Row> rows) {
    LogicalPlan plan = rows.queryExecution().analyzed();
    if ((plan instanceof Filter filter ? filter.child() : plan) instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation files
        && (files.fileFormat() instanceof CSVFileFormat
            || files.fileFormat() instanceof JsonFileFormat)) {
      List<String> folders = List.of(files.partitionSchema().fieldNames());
      return Optional.of(
          new TextRows(
              files,
              Scala.<Attribute>list(scan.output()).stream()
                  .filter(column -> !folders.contains(column.name()))
                  .toList()));
    }
    return Optional.empty();
  }

  boolean csv() {
    return files.fileFormat() instanceof CSVFileFormat;
  }

  boolean isStrict() {
    return isMode(FileFormat.STRICT);
  }

  /** Always true. It stops the scan at a piece of a file whose layout Spark would misread. */
  Optional<Column> wellLaidOut() {
    if (csv() && (!isStrict() || Boolean.parseBoolean(option("multiLine")))) {
      return Optional.empty();
    }
    Map<String, String> options = new HashMap<>();
    Scala.<Tuple2<String, String>>list(files.options())
        .forEach(option -> options.put(option._1(), option._2()));
    SessionState session = files.sparkSession().sessionState();
    LayoutCheck.Layout layout =
        csv()
            ? new CsvLayout(options)
            : new JsonLayout(
                options,
                session.conf().caseSensitiveAnalysis() ? new StructType() : files.dataSchema(),
                isStrict());
    var hadoop =
        JavaSparkContext.fromSparkContext(files.sparkSession().sparkContext())
            .broadcast(
                new SerializableConfiguration(session.newHadoopConfWithOptions(files.options())));
    return Optional.of(SparkVersions.column(Call.of(new LayoutCheck(layout, hadoop), List.of())));
  }

  /** The same condition on a value, which Spark can use only if it skips whole folders. */
  Column afterParsing(Column condition, Expression value) {
    return fields.stream().anyMatch(value.references()::contains)
        ? condition.or(not(hasValues(0, Scala.list(value.references()))))
        : condition;
  }

  /**
   * Has every declared field parsed, and deals with a row such as {@code ,,,}. That is an empty
   * line to a spreadsheet and a null key to Spark, so the user has to say which.
   */
  Column wholeRows(boolean declaredSchema) {
    if (csv() && fields.size() > 1 && isStrict()) {
      return hasValues(1, fields).or(BLANK.showing(new Literal(null, DataTypes.StringType)));
    }
    if (csv() && fields.size() > 1 && isMode("DROPMALFORMED")) {
      return hasValues(1, fields);
    }
    return declaredSchema ? hasValues(0, fields) : lit(true);
  }

  private boolean isMode(String mode) {
    return option("mode").equalsIgnoreCase(mode);
  }

  private String option(String name) {
    return Scala.optional(files.options().get(name)).orElse("");
  }

  /** With 0 it is always true, but Spark neither knows that nor can hand it to a parser. */
  private static Column hasValues(int least, List<Attribute> columns) {
    return SparkVersions.column(new AtLeastNNonNulls(least, Scala.<Expression>seq(columns)));
  }
}
