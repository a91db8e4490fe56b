package dev.hotkeys.profile;

import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.RowFunction;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Spells a value of any type as one word or as bytes, for a {@link KeyWriter}, and reads it back.
 */
final class KeyFields {
  private KeyFields() {}

  static boolean isWord(DataType type) {
    return CodeGenerator.isPrimitiveType(type)
        || (type instanceof DecimalType decimal
            && decimal.precision() <= Decimal.MAX_LONG_DIGITS());
  }

  /** Puts the values of constant expressions. */
  static void putConstants(KeyWriter sink, List<Expression> constants) {
    for (int field = 0; field < constants.size(); field++) {
      put(sink, field, plain(constants.get(field)).eval(null));
    }
  }

  static Object fromWord(long word, DataType type) {
    if (type instanceof DecimalType decimal) {
      return Decimal.createUnsafe(word, decimal.precision(), decimal.scale());
    }
    return switch (CodeGenerator.javaType(type)) {
      case "boolean" -> (Object) (word != 0);
      case "byte" -> (Object) (byte) word;
      case "short" -> (Object) (short) word;
      case "int" -> (Object) (int) word;
      case "float" -> (Object) (float) Double.longBitsToDouble(word);
      case "double" -> (Object) Double.longBitsToDouble(word);
      default -> (Object) word;
    };
  }

  static Object fromBytes(byte[] bytes, DataType type) {
    if (type instanceof StringType) {
      return UTF8String.fromBytes(bytes);
    }
    if (type instanceof BinaryType) {
      return bytes;
    }
    UnsafeRow row = new UnsafeRow(1);
    row.pointTo(bytes, bytes.length);
    return row.get(0, type);
  }

  /** The value as a primitive, a string or binary. */
  static Expression plain(Expression value) {
    DataType type = value.dataType();
    if (isWord(type)) {
      return type instanceof DecimalType ? new UnscaledValue(value) : value;
    }
    return type instanceof StringType || type instanceof BinaryType
        ? value
        : new If(
            new IsNull(value),
            new Literal(null, DataTypes.BinaryType),
            Call.of(new RowBytes(), List.of(value)));
  }

  /** Puts the value of a {@link #plain} expression. */
  static void put(KeyWriter sink, int field, @Nullable Object value) {
    if (value == null) {
      sink.putNull(field);
    } else if (value instanceof UTF8String text) {
      sink.putBytes(field, text.getBaseObject(), text.getBaseOffset(), text.numBytes());
    } else if (value instanceof byte[] bytes) {
      sink.putBytes(field, bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    } else if (value instanceof Boolean flag) {
      sink.putWord(field, flag ? 1 : 0);
    } else if (value instanceof Float || value instanceof Double) {
      sink.putWord(field, Double.doubleToLongBits(((Number) value).doubleValue()));
    } else {
      sink.putWord(field, ((Number) value).longValue());
    }
  }

  /** What {@link #put} does with a value that is not null, as Java source. */
  static String putCode(String sink, int field, String value, DataType type) {
    String call =
        switch (CodeGenerator.javaType(type)) {
          case "UTF8String" -> "putBytes(#, @.getBaseObject(), @.getBaseOffset(), @.numBytes())";
          case "byte[]" -> "putBytes(#, @, (long) Platform.BYTE_ARRAY_OFFSET, @.length)";
          case "boolean" -> "putWord(#, @ ? 1L : 0L)";
          case "float", "double" -> "putWord(#, Double.doubleToLongBits((double) @))";
          default -> "putWord(#, (long) @)";
        };
    String typed = "((" + CodeGenerator.javaType(type) + ") (" + value + "))";
    return sink + "." + call.replace("#", String.valueOf(field)).replace("@", typed) + ";";
  }

  private record RowBytes() implements RowFunction {
    @Override
    public Object apply(UnsafeRow arguments) {
      return arguments.copy().getBytes();
    }

    @Override
    public String toString() {
      return "row_bytes";
    }

    @Override
    public boolean isPure() {
      return true;
    }

    @Override
    public DataType resultType() {
      return DataTypes.BinaryType;
    }
  }
}
