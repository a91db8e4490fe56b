package dev.hotkeys.internal.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Whole numbers that need no computing: a column of a columnar scan, or a constant. */
final class NumberColumn implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int CONSTANT = -1;

  private final int ordinal;
  private final boolean wide;
  private final long constant;

  private NumberColumn(int ordinal, boolean wide, long constant) {
    this.ordinal = ordinal;
    this.wide = wide;
    this.constant = constant;
  }

  /** Empty for any other expression over the scan's columns. */
  static Optional<NumberColumn> of(Expression value, List<Attribute> input) {
    if (value instanceof Literal literal && literal.value() instanceof Long constant) {
      return Optional.of(new NumberColumn(CONSTANT, true, constant));
    }
    if (value instanceof Cast cast
        && cast.child().dataType().equals(DataTypes.IntegerType)
        && cast.dataType().equals(DataTypes.LongType)) {
      return of(cast.child(), input);
    }
    String type = CodeGenerator.javaType(value.dataType());
    return value instanceof Attribute column && type.matches("int|long")
        ? Optional.of(new NumberColumn(ordinal(column, input), type.equals("long"), 0))
        : Optional.empty();
  }

  static int ordinal(Attribute column, List<Attribute> input) {
    return input.stream().map(Attribute::exprId).toList().indexOf(column.exprId());
  }

  /** A null comes as zero. */
  void read(ColumnarBatch batch, long[] to) {
    int size = batch.numRows();
    if (ordinal == CONSTANT) {
      Arrays.fill(to, 0, size, constant);
      return;
    }
    ColumnVector column = batch.column(ordinal);
    for (int row = 0; row < size; row++) {
      to[row] = column.isNullAt(row) ? 0 : wide ? column.getLong(row) : column.getInt(row);
    }
  }
}
