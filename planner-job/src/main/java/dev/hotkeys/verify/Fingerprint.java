package dev.hotkeys.verify;

import static org.apache.spark.sql.functions.array_sort;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.map_entries;
import static org.apache.spark.sql.functions.shiftrightunsigned;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.xxhash64;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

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
        rows.select(hash(rows.schema()).as("hash"))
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

  /** The hash of a row that has these columns, which need plain and distinct names. */
  static Column hash(StructType columns) {
    List<Column> parts = new ArrayList<>(List.of(lit(0)));
    for (StructField field : columns.fields()) {
      parts.addAll(parts(col(field.name()), field.dataType()));
    }
    return xxhash64(parts.toArray(Column[]::new));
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

  /** Spark's hash skips a null, so each value goes in with whether it is one. */
  private static List<Column> parts(Column value, DataType type) {
    return List.of(value.isNull(), hashable(value, type));
  }

  private static Column hashable(Column value, DataType type) {
    if (type instanceof StructType struct) {
      // Fields are renamed because a struct, like a row, may use one name twice.
      StructType renamed = new StructType();
      for (StructField field : struct.fields()) {
        renamed = renamed.add("f" + renamed.size(), field.dataType());
      }
      List<Column> parts = new ArrayList<>(List.of(lit(0)));
      for (StructField field : renamed.fields()) {
        parts.addAll(parts(value.cast(renamed).getField(field.name()), field.dataType()));
      }
      return xxhash64(parts.toArray(Column[]::new));
    }
    if (type instanceof ArrayType array) {
      return elementHashes(value, array.elementType());
    }
    if (type instanceof MapType map) {
      StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
      return array_sort(elementHashes(map_entries(value), entry));
    }
    if (type instanceof StringType) {
      return value.cast(DataTypes.BinaryType);
    }
    return type.typeName().equals("variant") ? value.cast(DataTypes.StringType) : value;
  }

  private static Column elementHashes(Column array, DataType type) {
    return transform(array, element -> xxhash64(parts(element, type).toArray(Column[]::new)));
  }

  @Override
  public String toString() {
    return "%016x".formatted(hash);
  }
}
