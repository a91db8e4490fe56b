package dev.hotkeys.verify;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.shiftrightunsigned;
import static org.apache.spark.sql.functions.sum;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * A multiset of rows in sixteen bytes: their count, and the sum of their 64-bit hashes modulo 2^64.
 *
 * <p>Order does not matter to a sum, and unlike an exclusive or it notices a row that comes twice.
 * Every column counts, exactly: floating-point values by their bits, nulls by their position,
 * strings whatever their collation, and maps whatever the order of their entries.
 */
public record Fingerprint(long rows, long hash) {
  /** Hashes are summed in slices of this many bits, so that 2^41 rows cannot overflow a sum. */
  private static final int SLICE_BITS = 22;

  private static final int SLICES = 3;

  /** Runs the query, in one pass that computes all of its columns and shuffles nothing more. */
  public static Fingerprint of(Dataset<?> query) {
    Dataset<Row> rows = byPosition(query);
    List<Column> totals = totals(col("hash"));
    return read(
        rows.select(RowHash.EXACT.of(rows.schema()).as("hash"))
            .select(totals.toArray(Column[]::new))
            .collectAsList()
            .get(0),
        0);
  }

  /** The query with columns named c0, c1 and so on, whatever they were called. */
  static Dataset<Row> byPosition(Dataset<?> query) {
    return query.toDF(
        IntStream.range(0, query.columns().length).mapToObj(i -> "c" + i).toArray(String[]::new));
  }

  /** The aggregates of row hashes that {@link #read} takes. */
  static List<Column> totals(Column hash) {
    List<Column> totals = new ArrayList<>(List.of(count(lit(1))));
    for (int i = 0; i < SLICES; i++) {
      Column slice = shiftrightunsigned(hash, i * SLICE_BITS).bitwiseAND((1L << SLICE_BITS) - 1);
      totals.add(coalesce(sum(slice), lit(0L)));
    }
    return totals;
  }

  static Fingerprint read(Row totals, int first) {
    long hash = 0;
    for (int i = 0; i < SLICES; i++) {
      hash += totals.getLong(first + 1 + i) << (i * SLICE_BITS);
    }
    return new Fingerprint(totals.getLong(first), hash);
  }

  @Override
  public String toString() {
    return "%016x".formatted(hash);
  }
}
