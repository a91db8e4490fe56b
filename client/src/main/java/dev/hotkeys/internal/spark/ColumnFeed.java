package dev.hotkeys.internal.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Does a {@link Feed}'s work straight from the batches of a columnar scan, where the key is a
 * column of strings or whole numbers and each weight is a column or a constant. A loop over one
 * column takes a fraction of the time of generated code, which makes an object of each string.
 */
public final class ColumnFeed implements Serializable {
  private static final long serialVersionUID = 1L;

  private final KeyRun.Receiver receiver;
  private final int key;

  /** Null if the keys are strings. */
  private final @Nullable NumberColumn words;

  private final NumberColumn bytes;
  private final NumberColumn cost;

  private ColumnFeed(
      KeyRun.Receiver receiver,
      int key,
      @Nullable NumberColumn words,
      NumberColumn bytes,
      NumberColumn cost) {
    this.receiver = receiver;
    this.key = key;
    this.words = words;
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
    // A feed's values are its rows, bytes and cost, and then the fields of its key.
    List<Expression> values = Scala.list(condition.children());
    if (condition instanceof Feed feed
        && feed.receiver() instanceof KeyRun.Receiver receiver
        && values.size() == 4
        && values.get(0).equals(Expressions.literal(1L))
        && values.get(3) instanceof Attribute key) {
      NumberColumn words = NumberColumn.of(key, input).orElse(null);
      NumberColumn bytes = NumberColumn.of(values.get(1), input).orElse(null);
      NumberColumn cost = NumberColumn.of(values.get(2), input).orElse(null);
      return (words != null || key.dataType() instanceof StringType)
          && bytes != null
          && cost != null
          && to.add(new ColumnFeed(receiver, NumberColumn.ordinal(key, input), words, bytes, cost));
    }
    return false;
  }

  private static Iterator<InternalRow> feedAll(
      Iterator<ColumnarBatch> batches, List<ColumnFeed> feeds) {
    Buffers buffers = new Buffers(0);
    while (batches.hasNext()) {
      ColumnarBatch batch = batches.next();
      if (batch.numRows() > buffers.keys.length) {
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
    if (words != null) {
      words.read(batch, to.keys);
      receiver.addAll(ofWords(batch.column(key), batch.numRows(), to));
    } else if (batch.column(key) instanceof OnHeapColumnVector keys && !keys.hasDictionary()) {
      receiver.addAll(ofText(keys, batch.numRows(), to));
    } else {
      feedEach(batch.column(key), batch.numRows(), to);
    }
  }

  private static KeyRun ofWords(ColumnVector keys, int size, Buffers to) {
    for (int row = 0; row < size; row++) {
      to.lengths[row] = keys.isNullAt(row) ? -1 : 0;
    }
    return new KeyRun(size, null, to.keys, to.lengths, to.bytes, to.costs);
  }

  private static KeyRun ofText(OnHeapColumnVector keys, int size, Buffers to) {
    for (int row = 0; row < size; row++) {
      to.keys[row] = (long) Platform.BYTE_ARRAY_OFFSET + keys.getArrayOffset(row);
      to.lengths[row] = keys.isNullAt(row) ? -1 : keys.getArrayLength(row);
    }
    byte[] text = keys.arrayData().getByteBuffer(0, 0).array();
    return new KeyRun(size, text, to.keys, to.lengths, to.bytes, to.costs);
  }

  private void feedEach(ColumnVector keys, int size, Buffers weights) {
    for (int row = 0; row < size; row++) {
      KeyFields.put(receiver.key(), 0, keys.isNullAt(row) ? null : keys.getUTF8String(row));
      receiver.add(1, weights.bytes[row], weights.costs[row]);
    }
  }

  private static final class Buffers {
    final long[] keys;
    final int[] lengths;
    final long[] bytes;
    final long[] costs;

    Buffers(int rows) {
      keys = new long[rows];
      lengths = new int[rows];
      bytes = new long[rows];
      costs = new long[rows];
    }
  }
}
