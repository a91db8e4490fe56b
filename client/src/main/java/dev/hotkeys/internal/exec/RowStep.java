package dev.hotkeys.internal.exec;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;

/**
 * Java code that turns all the rows of a task into other rows, through a {@link Step}. {@code
 * toString} names it in EXPLAIN.
 */
public interface RowStep extends Serializable {

  /** What each task does. Rows come and go as {@code UnsafeRow}s, which may be reused. */
  interface Task extends Serializable {
    Iterator<InternalRow> apply(Iterator<InternalRow> rows);
  }

  Task task(List<Expression> keys, List<Attribute> input);

  /** The name of the SQL metric that counts what goes out. */
  String metric();

  /** How the rows that go out are partitioned, given how those that come in are. */
  default Partitioning partitioning(Partitioning input, List<Expression> keys) {
    return new UnknownPartitioning(input.numPartitions());
  }
}
