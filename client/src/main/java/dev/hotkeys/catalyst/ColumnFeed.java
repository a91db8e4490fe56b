package dev.hotkeys.catalyst;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Does a {@link Feed}'s work straight from the batches of a columnar scan, where the key is a
 * column of strings and each weight is a column or a constant. A loop over one column takes a
 * fraction of the time of generated code, which makes an object of each string.
 */
public final class ColumnFeed implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TextRun.Receiver receiver;
  private final int key;
  private final Weight bytes;
  private final Weight cost;

  private ColumnFeed(TextRun.Receiver receiver, int key, Weight bytes, Weight cost) {
    this.receiver = receiver;
    this.key = key;
    this.bytes = bytes;
    this.cost = cost;
  }

  /**
   * Stands in for the rows of a query that ends in a filter of feeds. Empty if the query has any
   * other condition, or computes a value.
   */
  public static Optional<JavaRDD<InternalRow>> run(QueryExecution query) {
    SparkPlan node = query.executedPlan();
    while (node instanceof WholeStageCodegenExec || node instanceof ProjectExec) {
      node = node.children().head();
    }
    List<ColumnFeed> feeds = new ArrayList<>();
    if (node instanceof FilterExec filter
        && filter.child() instanceof ColumnarToRowExec scan
        && collect(filter.condition(), Scala.list(scan.output()), feeds)) {
      JavaRDD<ColumnarBatch> batches = scan.child().executeColumnar().toJavaRDD();
      return Optional.of(batches.mapPartitions(each -> feedAll(each, feeds)));
    }
    return Optional.empty();
  }

  /** False unless the condition is nothing but feeds that need no computing. */
  private static boolean collect(Expression condition, List<Attribute> input, List<ColumnFeed> to) {
    if (condition instanceof Or either) {
      return collect(either.left(), input, to) && collect(either.right(), input, to);
    }
    List<Expression> values = Scala.list(condition.children());
    if (condition instanceof Feed feed
        && feed.receiver() instanceof TextRun.Receiver receiver
        && values.size() == 4
        && values.get(0).equals(Expressions.literal(1L))
        && values.get(3) instanceof Attribute key
        && key.dataType() instanceof StringType) {
      Optional<Weight> bytes = Weight.of(values.get(1), input);
      Optional<Weight> cost = Weight.of(values.get(2), input);
      return bytes.isPresent()
          && cost.isPresent()
          && to.add(new ColumnFeed(receiver, ordinal(key, input), bytes.get(), cost.get()));
    }
    return false;
  }

  private static int ordinal(Attribute column, List<Attribute> input) {
    return input.stream().map(Attribute::exprId).toList().indexOf(column.exprId());
  }

  private static Iterator<InternalRow> feedAll(
      Iterator<ColumnarBatch> batches, List<ColumnFeed> feeds) {
    Buffers buffers = new Buffers(0);
    while (batches.hasNext()) {
      ColumnarBatch batch = batches.next();
      if (batch.numRows() > buffers.offsets.length) {
        buffers = new Buffers(batch.numRows());
      }
      for (ColumnFeed feed : feeds) {
        feed.feed(batch, buffers);
      }
    }
    return Collections.emptyIterator();
  }

  private void feed(ColumnarBatch batch, Buffers to) {
    bytes.read(batch, to.bytes);
    cost.read(batch, to.costs);
    if (batch.column(key) instanceof OnHeapColumnVector keys && !keys.hasDictionary()) {
      receiver.addAll(locate(keys, batch.numRows(), to));
    } else {
      feedEach(batch.column(key), batch.numRows(), to);
    }
  }

  private static TextRun locate(OnHeapColumnVector keys, int size, Buffers to) {
    for (int row = 0; row < size; row++) {
      to.offsets[row] = keys.getArrayOffset(row);
      to.lengths[row] = keys.isNullAt(row) ? -1 : keys.getArrayLength(row);
    }
    byte[] text = keys.arrayData().getByteBuffer(0, 0).array();
    return new TextRun(size, text, to.offsets, to.lengths, to.bytes, to.costs);
  }

  private void feedEach(ColumnVector keys, int size, Buffers weights) {
    for (int row = 0; row < size; row++) {
      KeyFields.put(receiver.key(), 0, keys.isNullAt(row) ? null : keys.getUTF8String(row));
      receiver.add(1, weights.bytes[row], weights.costs[row]);
    }
  }

  private static final class Buffers {
    final int[] offsets;
    final int[] lengths;
    final long[] bytes;
    final long[] costs;

    Buffers(int rows) {
      offsets = new int[rows];
      lengths = new int[rows];
      bytes = new long[rows];
      costs = new long[rows];
    }
  }

  /** A {@code bigint} column, an {@code int} column, or with no ordinal a constant. */
  private static final class Weight implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int ordinal;
    private final boolean wide;
    private final long constant;

    private Weight(int ordinal, boolean wide, long constant) {
      this.ordinal = ordinal;
      this.wide = wide;
      this.constant = constant;
    }

    static Optional<Weight> of(Expression weight, List<Attribute> input) {
      if (weight instanceof Literal literal && literal.value() instanceof Long constant) {
        return Optional.of(new Weight(-1, true, constant));
      }
      boolean widened =
          weight instanceof Cast cast && cast.child().dataType().equals(DataTypes.IntegerType);
      return (widened ? weight.children().head() : weight) instanceof Attribute column
          ? Optional.of(new Weight(ordinal(column, input), !widened, 0))
          : Optional.empty();
    }

    /** A null comes as zero. */
    void read(ColumnarBatch batch, long[] to) {
      int size = batch.numRows();
      if (ordinal < 0) {
        Arrays.fill(to, 0, size, constant);
        return;
      }
      ColumnVector column = batch.column(ordinal);
      for (int row = 0; row < size; row++) {
        to[row] = column.isNullAt(row) ? 0 : wide ? column.getLong(row) : column.getInt(row);
      }
    }
  }
}
