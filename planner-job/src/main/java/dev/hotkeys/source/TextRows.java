package dev.hotkeys.source;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.hotkeys.catalyst.Expressions;
import dev.hotkeys.catalyst.Scala;
import dev.hotkeys.catalyst.Versions;
import dev.hotkeys.config.Setting;
import java.util.List;
import java.util.Optional;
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
import org.apache.spark.sql.types.DataTypes;

/**
 * Conditions on CSV and JSON that let no bad row slip away. Even in its strict mode, Spark drops a
 * malformed row that fails a condition pushed into its parser, and never looks at an unused field.
 *
 * @param fields the columns that come from inside the files, and not from the names of folders
 * @param mode Spark's option for a row that cannot be parsed
 */
record TextRows(Dataset<Row> rows, List<Attribute> fields, boolean csv, String mode) {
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
              rows,
              Scala.<Attribute>list(scan.output()).stream()
                  .filter(column -> !folders.contains(column.name()))
                  .toList(),
              files.fileFormat() instanceof CSVFileFormat,
              Scala.optional(files.options().get("mode")).orElse("")));
    }
    return Optional.empty();
  }

  /** The same condition, of which Spark can use only the parts that skip whole folders. */
  Column afterParsing(Expression condition) {
    return Expressions.conjuncts(condition).stream()
        .map(
            part ->
                readsFields(part)
                    ? Versions.column(part).or(not(hasValues(0, inputs(part))))
                    : Versions.column(part))
        .reduce(Column::and)
        .orElseThrow();
  }

  /** The day's rows. A date that is there and cannot be read stops the scan. */
  Column onDay(Setting dateColumn, Column isOnDay) {
    Expression date = RowExpressions.resolve(rows, "date-column", dateColumn);
    if (!isStrict() || !readsFields(date)) {
      return isOnDay;
    }
    List<Attribute> inputs = inputs(date);
    Expression written = DayFilter.isSpelled(date.dataType()) ? date : inputs.get(0);
    Column refused =
        new RefusedRow(
                "date-column '" + dateColumn.text() + "' finds no date in",
                "Write dates as 2026-07-17, or give their spelling in date-column, such as"
                    + " \"to_date(day, 'd/M/yyyy')\", or leave such rows out with a filter")
            .showing(Expressions.tryCast(written, DataTypes.StringType, "UTC"));
    Column unreadable = not(coalesce(DayFilter.holdsDate(date), lit(false)));
    return coalesce(isOnDay, lit(false))
        .or(hasValues(inputs.size(), inputs).and(unreadable).and(refused));
  }

  /**
   * Has every declared field parsed, and deals with a row such as {@code ,,,}. That is an empty
   * line to a spreadsheet and a null key to Spark, so the user has to say which.
   */
  Column wholeRows(boolean declaredSchema) {
    if (csv && fields.size() > 1 && isStrict()) {
      return hasValues(1, fields).or(BLANK.showing(new Literal(null, DataTypes.StringType)));
    }
    if (csv && fields.size() > 1 && mode.equalsIgnoreCase("DROPMALFORMED")) {
      return hasValues(1, fields);
    }
    return declaredSchema ? hasValues(0, fields) : lit(true);
  }

  private boolean isStrict() {
    return mode.equalsIgnoreCase(FileFormat.STRICT);
  }

  private boolean readsFields(Expression expression) {
    return fields.stream().anyMatch(expression.references()::contains);
  }

  private static List<Attribute> inputs(Expression expression) {
    return Scala.list(expression.references());
  }

  /** With 0 it is always true, but Spark neither knows that nor can hand it to a parser. */
  private static Column hasValues(int least, List<Attribute> columns) {
    return Versions.column(new AtLeastNNonNulls(least, Scala.<Expression>seq(columns)));
  }
}
