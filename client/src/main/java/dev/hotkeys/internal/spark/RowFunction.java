package dev.hotkeys.internal.spark;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Java code that a query calls for each row, through {@link Call}. Every task deserializes its own
 * copy, so transient fields hold the state of one task. {@code toString} names it in EXPLAIN.
 */
public interface RowFunction extends Serializable {
  /** Returns a non-null Catalyst value. The row is reused, and the function may overwrite it. */
  Object apply(UnsafeRow arguments);

  DataType resultType();

  /** False if it keeps state, so that Spark must neither move, repeat nor skip a call. */
  default boolean isPure() {
    return true;
  }

  /** A filter condition that every row meets. It is there to be seen, or for what it does. */
  interface Passing extends RowFunction {
    @Override
    default Object apply(UnsafeRow arguments) {
      return true;
    }

    @Override
    default DataType resultType() {
      return DataTypes.BooleanType;
    }
  }
}
