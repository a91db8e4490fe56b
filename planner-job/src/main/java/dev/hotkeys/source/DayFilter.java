package dev.hotkeys.source;

import static java.time.format.DateTimeFormatter.BASIC_ISO_DATE;
import static org.apache.spark.sql.functions.lit;

import dev.hotkeys.catalyst.Versions;
import dev.hotkeys.config.Setting;
import java.time.LocalDate;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Selects a day. The column is never cast, so that partitions and row groups can be skipped. */
final class DayFilter {
  private static final String MONTH = "(0[1-9]|1[0-2])";
  private static final String DATE = "^\\d{4}(-" + MONTH + "-|" + MONTH + ")(0[1-9]|[12]\\d|3[01])";

  private DayFilter() {}

  /** Whether a value of the type can be something other than a date. */
  static boolean isSpelled(DataType type) {
    return type instanceof StringType || type instanceof IntegerType || type instanceof LongType;
  }

  /** Whether the value is one that {@link #of} selects on some day. */
  static Column holdsDate(Expression date) {
    Column column = Versions.column(date);
    if (!isSpelled(date.dataType())) {
      return column.isNotNull();
    }
    return column.cast("string").rlike(date.dataType() instanceof StringType ? DATE : DATE + "$");
  }

  static Column of(Dataset<Row> rows, Setting dateColumn, LocalDate day) {
    Expression resolved = RowExpressions.resolve(rows, "date-column", dateColumn);
    Column column = Versions.column(resolved);
    DataType type = resolved.dataType();
    String digits = day.format(BASIC_ISO_DATE);
    if (type instanceof DateType) {
      return column.equalTo(start(day, type));
    }
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return column.geq(start(day, type)).and(column.lt(start(day.plusDays(1), type)));
    }
    if (type instanceof StringType) {
      return column.startsWith(day.toString()).or(column.startsWith(digits));
    }
    if (type instanceof IntegerType || type instanceof LongType) {
      return column.equalTo(lit(digits).cast(type));
    }
    throw dateColumn.refuse(
        "date-column '" + dateColumn.text() + "' has the type " + type.catalogString(),
        "Use a date, a timestamp, text such as 2026-07-17, or an integer such as 20260717");
  }

  private static Column start(LocalDate day, DataType type) {
    return lit(day.toString()).cast(type);
  }
}
