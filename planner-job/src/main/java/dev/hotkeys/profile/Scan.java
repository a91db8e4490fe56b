package dev.hotkeys.profile;

import dev.hotkeys.catalyst.Call;
import dev.hotkeys.catalyst.Expressions;
import dev.hotkeys.catalyst.Versions;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import scala.Option;

/**
 * One pass over a data set that feeds any number of counters.
 *
 * <p>The counters are the query's last filter, so they run inside its generated code and no row
 * comes out. A task deserializes the query and {@link #drain} together, so both hold the same
 * copies of the counters, and a retried task starts with fresh ones.
 */
final class Scan {
  /** About how many tallies meet in one task, and at last on the driver. */
  private static final int FAN_IN = 16;

  private static final String DESCRIPTION = "spark.job.description";

  private Scan() {}

  /** The query that feeds each call's {@link Counter}. */
  static QueryExecution query(Dataset<Row> rows, List<Call> calls) {
    Expression all = Expressions.anyOf(List.<Expression>copyOf(calls)).orElseThrow();
    return rows.where(Versions.column(all)).select(new Column[0]).queryExecution();
  }

  /** Returns one tally for each call. */
  static List<Tally> run(Dataset<Row> rows, List<Call> calls, String label) {
    Counter[] counters = calls.stream().map(Call::function).toArray(Counter[]::new);
    QueryExecution query = query(rows, calls);
    SparkContext context = rows.sparkSession().sparkContext();
    String outer = context.getLocalProperty(DESCRIPTION);
    context.setJobDescription(label);
    try {
      long[][] states =
          SQLExecution.withNewExecutionId(
              query, Option.apply("profile"), () -> reduce(query.toRdd().toJavaRDD(), counters));
      return Arrays.stream(states).map(Tally::new).toList();
    } finally {
      context.setJobDescription(outer);
    }
  }

  private static long[][] reduce(JavaRDD<InternalRow> nothing, Counter[] counters) {
    int tasks = nothing.getNumPartitions();
    if (tasks == 0) {
      return states(counters);
    }
    int depth = Math.max(1, (int) Math.ceil(Math.log(tasks) / Math.log(FAN_IN)));
    return nothing.mapPartitions(none -> drain(none, counters)).treeReduce(Scan::merge, depth);
  }

  private static Iterator<long[][]> drain(Iterator<InternalRow> none, Counter[] counters) {
    if (none.hasNext()) {
      throw new IllegalStateException("A row passed the profile's filter");
    }
    return List.<long[][]>of(states(counters)).iterator();
  }

  private static long[][] states(Counter[] counters) {
    return Arrays.stream(counters).map(Counter::state).toArray(long[][]::new);
  }

  private static long[][] merge(long[][] left, long[][] right) {
    long[][] merged = new long[left.length][];
    Arrays.setAll(merged, i -> Tally.merge(left[i], right[i]));
    return merged;
  }
}
