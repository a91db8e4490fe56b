package dev.hotkeys.verify;

import static org.apache.spark.sql.functions.abs;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.try_sum;
import static org.apache.spark.sql.functions.when;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.verify.Verification.Tally;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/**
 * The rows and the user's sums for each class of key: unknown, null, unmatched and all. They are
 * conditional aggregates beside the fingerprint's, so they cost no further pass or shuffle.
 */
final class Tallies {
  private final Map<String, Column> classes = new LinkedHashMap<>();
  private final Map<String, Column> terms = new LinkedHashMap<>();

  /** Checks every expression against the query's columns, and runs nothing. */
  Tallies(
      Dataset<?> query,
      List<String> key,
      List<String> unknown,
      @Nullable String partnerColumn,
      List<String> sums) {
    if (key.isEmpty() && !unknown.isEmpty()) {
      throw HotKeysException.badInput("There are unknown values but no key", "Name the key too");
    }
    key.forEach(part -> typeOf(query, part));
    classes.put("all", lit(true));
    for (String value : unknown) {
      key.stream()
          .map(part -> expr(part).cast("string").equalTo(value))
          .reduce(Column::or)
          .ifPresent(test -> classes.put("unknown key '" + value + "'", test));
    }
    key.stream()
        .map(part -> expr(part).isNull())
        .reduce(Column::or)
        .ifPresent(test -> classes.put("null key", test));
    if (partnerColumn != null) {
      typeOf(query, partnerColumn);
      classes.put("unmatched", expr(partnerColumn).isNull());
    }
    for (String sum : sums) {
      DataType type = typeOf(query, sum);
      if (!(type instanceof NumericType)) {
        throw HotKeysException.badInput(
            "Cannot add up '%s', which is a %s".formatted(sum, type.simpleString()),
            "Name a number, or cast it to one");
      }
      boolean whole = !RowHash.isFloating(type) && !(type instanceof DecimalType);
      terms.put(sum, whole ? expr(sum).cast("decimal(20, 0)") : expr(sum));
    }
  }

  /** The columns to add to the query's own. {@link #aggregates} knows them by their position. */
  List<Column> inputs() {
    List<Column> inputs = new ArrayList<>(classes.values());
    inputs.addAll(terms.values());
    return inputs;
  }

  /** For each class its count, and then for each sum the sum and the sum of its terms' sizes. */
  List<Column> aggregates(int firstInput) {
    List<Column> aggregates = new ArrayList<>();
    for (int c = 0; c < classes.size(); c++) {
      Column member = col("c" + (firstInput + c));
      aggregates.add(count(when(member, 1)));
      for (int t = 0; t < terms.size(); t++) {
        Column term = when(member, col("c" + (firstInput + classes.size() + t)));
        aggregates.add(try_sum(term));
        aggregates.add(try_sum(abs(term.cast("double"))));
      }
    }
    return aggregates;
  }

  /** Reads both runs' {@link #aggregates}, which stand first in their rows. */
  List<Tally> compare(Row plain, Row rewritten, double tolerance) {
    List<Tally> tallies = new ArrayList<>();
    int at = 0;
    for (String name : classes.keySet()) {
      long rows = plain.getLong(at);
      tallies.add(
          new Tally(name, "rows", rows, rewritten.getLong(at), rows == rewritten.getLong(at)));
      at++;
      for (String sum : terms.keySet()) {
        Number first = (Number) plain.get(at);
        Number second = (Number) rewritten.get(at);
        boolean equal = Objects.equals(first, second);
        if (!equal && first instanceof Double a && second instanceof Double b) {
          // However n terms are added, the error is under n roundings of the sum of their sizes.
          double share = Math.max(tolerance, rows * Math.ulp(1.0));
          equal = Double.isFinite(a - b) && Math.abs(a - b) <= share * plain.getDouble(at + 1);
        }
        tallies.add(new Tally(name, "sum of " + sum, first, second, equal));
        at += 2;
      }
    }
    return tallies;
  }

  private static DataType typeOf(Dataset<?> query, String expression) {
    try {
      // In a filter, Spark refuses what is not a value of one row, such as sum(x) or *.
      query.where(expr(expression).isNull());
      return query.select(expr(expression)).schema().apply(0).dataType();
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      if (!(e instanceof AnalysisException)) {
        throw e;
      }
      throw HotKeysException.badInput(
          "Cannot use '%s': %s".formatted(expression, SqlFile.firstLine(e)),
          "Write SQL over one row of the query's result, whose columns are "
              + String.join(", ", query.columns()),
          e);
    }
  }
}
