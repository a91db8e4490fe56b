package dev.hotkeys.verify;

import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.array_sort;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.element_at;
import static org.apache.spark.sql.functions.flatten;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.map_entries;
import static org.apache.spark.sql.functions.map_keys;
import static org.apache.spark.sql.functions.transform;
import static org.apache.spark.sql.functions.xxhash64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Hashes rows whose columns have plain and distinct names.
 *
 * @param rounded columns whose floating-point values stay out of the hash, for {@link #floats}
 */
record RowHash(Set<String> rounded) {
  static final RowHash EXACT = new RowHash(Set.of());

  private record TypedColumn(Column column, DataType type, boolean rounded) {
    TypedColumn part(Column part, DataType partType) {
      return new TypedColumn(part, partType, rounded);
    }
  }

  Column of(StructType columns) {
    return hash(values(columns));
  }

  /** All floating-point values of the rounded columns, at any depth, as one array of doubles. */
  Column floats(StructType columns) {
    return floats(values(columns).stream().filter(TypedColumn::rounded).toList());
  }

  static boolean isFloating(DataType type) {
    return type instanceof DoubleType || type instanceof FloatType;
  }

  private List<TypedColumn> values(StructType columns) {
    return Arrays.stream(columns.fields())
        .map(
            field ->
                new TypedColumn(
                    col(field.name()), field.dataType(), rounded.contains(field.name())))
        .toList();
  }

  /** Spark's hash skips a null, so each value goes in with whether it is one. */
  private static Column hash(List<TypedColumn> values) {
    List<Column> parts = new ArrayList<>(List.of(lit(0)));
    for (TypedColumn value : values) {
      parts.add(value.column().isNull());
      parts.add(hashable(value));
    }
    return xxhash64(parts.toArray(Column[]::new));
  }

  private static Column hashable(TypedColumn value) {
    Column column = value.column();
    if (value.type() instanceof StructType struct) {
      return hash(fields(value, struct));
    }
    if (value.type() instanceof ArrayType array) {
      return transform(column, item -> hash(List.of(value.part(item, array.elementType()))));
    }
    if (value.type() instanceof MapType map) {
      StructType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
      return array_sort(hashable(value.part(map_entries(column), new ArrayType(entry, false))));
    }
    if (value.type() instanceof StringType) {
      return column.cast(DataTypes.BinaryType);
    }
    if (value.rounded() && isFloating(value.type())) {
      return lit(0);
    }
    return value.type().typeName().equals("variant") ? column.cast(DataTypes.StringType) : column;
  }

  private static Column floats(List<TypedColumn> values) {
    Column none = array().cast("array<double>");
    List<Column> arrays = new ArrayList<>(List.of(none));
    for (TypedColumn value : values) {
      Column column = value.column();
      if (value.type() instanceof StructType struct) {
        arrays.add(floats(fields(value, struct)));
      } else if (value.type() instanceof ArrayType array) {
        Column nested =
            transform(column, item -> floats(List.of(value.part(item, array.elementType()))));
        arrays.add(coalesce(flatten(nested), none));
      } else if (value.type() instanceof MapType map) {
        Column byKey = transform(array_sort(map_keys(column)), key -> element_at(column, key));
        arrays.add(floats(List.of(value.part(byKey, new ArrayType(map.valueType(), true)))));
      } else if (isFloating(value.type())) {
        arrays.add(array(column.cast(DataTypes.DoubleType)));
      }
    }
    return concat(arrays.toArray(Column[]::new));
  }

  /** Fields are renamed because a struct, like a row, may use one name twice. */
  private static List<TypedColumn> fields(TypedColumn value, StructType struct) {
    StructType renamed = new StructType();
    for (StructField field : struct.fields()) {
      renamed = renamed.add("f" + renamed.size(), field.dataType());
    }
    Column cast = value.column().cast(renamed);
    return Arrays.stream(renamed.fields())
        .map(field -> value.part(cast.getField(field.name()), field.dataType()))
        .toList();
  }
}
