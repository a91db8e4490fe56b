package dev.hotkeys.profile;

import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.SparkVersions;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.Tuple2;

/**
 * One pass over a data set, or over a sample of it, that feeds any number of counters.
 *
 * <p>The counters are the query's last filter, so they run inside its generated code, and no row
 * comes out. A task deserializes the query and {@link #drain} together, so both hold the same
 * copies of the counters, and a retried task starts with fresh ones.
 */
final class ProfileScan {
  private static final Logger LOG = LoggerFactory.getLogger(ProfileScan.class);

  /** About how many tallies meet in one task, and at last on the driver. */
  private static final int FAN_IN = 16;

  private static final String DESCRIPTION = "spark.job.description";

  private final SparkContext context;
  private final QueryExecution query;
  private final KeyCounter[] counters;
  private final String label;

  /** Each feed's receiver is a {@link KeyCounter}. */
  ProfileScan(Dataset<Row> rows, List<CountRow> feeds, String label) {
    Expression all = Expressions.anyOf(List.<Expression>copyOf(feeds)).orElseThrow();
    context = rows.sparkSession().sparkContext();
    query = rows.where(SparkVersions.column(all)).select(new Column[0]).queryExecution();
    counters = feeds.stream().map(CountRow::receiver).toArray(KeyCounter[]::new);
    this.label = label;
  }

  /** The weights for each feed. */
  List<InputWeights.Counted> readAll() {
    return labelled(this::count);
  }

  /** The same from a share of the input, or from all of it where no sample would do. */
  List<? extends InputWeights> sample(double share, long seed) {
    return labelled(() -> estimate(share, seed));
  }

  private List<InputWeights.Counted> count() {
    long[][] states = reduce(query.toRdd().toJavaRDD(), counters);
    return Arrays.stream(states).map(KeyCounts::new).map(InputWeights.Counted::new).toList();
  }

  private List<? extends InputWeights> estimate(double share, long seed) {
    SamplingUnits units = SamplingUnits.of(query).orElse(null);
    if (units == null) {
      return countBecause("its source joins, groups, limits or unites rows");
    }
    Optional<InputSample> drawn = InputSample.of(units.sizes(), share, seed, units::tasksFor);
    if (drawn.isEmpty()) {
      return countBecause(
          "a sample takes at least %s files, splits or partitions, and would leave out none"
              .formatted(InputSample.MIN_UNITS));
    }
    InputSample draw = drawn.get();
    List<long[][]> groups =
        reduceGroups(units.read(draw.units(), draw.tasks()).toJavaRDD(), counters, draw.groups());
    List<EstimatedWeights> estimates =
        IntStream.range(0, counters.length)
            .mapToObj(
                i -> new EstimatedWeights(draw, groups.stream().map(group -> group[i]).toList()))
            .toList();
    return estimates.get(0).mostGroupsHaveRows()
        ? estimates
        : countBecause("half or more of the sample has no rows");
  }

  private List<InputWeights.Counted> countBecause(String reason) {
    LOG.warn("{}: reading every row instead of a sample, because {}", label, reason);
    return count();
  }

  private <T> T labelled(Supplier<T> jobs) {
    String outer = context.getLocalProperty(DESCRIPTION);
    context.setJobDescription(label);
    try {
      return SQLExecution.withNewExecutionId(query, Option.apply("profile"), jobs::get);
    } finally {
      context.setJobDescription(outer);
    }
  }

  private static long[][] reduce(JavaRDD<InternalRow> nothing, KeyCounter[] counters) {
    JavaRDD<long[][]> states = nothing.mapPartitions(none -> drain(none, counters));
    return states.getNumPartitions() == 0
        ? states(counters)
        : narrow(states, FAN_IN, 1).reduce((left, right) -> merge(List.of(left, right).iterator()));
  }

  /** The states of each group, to which the partitions belong in turn. */
  private static List<long[][]> reduceGroups(
      JavaRDD<InternalRow> nothing, KeyCounter[] counters, int groups) {
    return narrow(nothing.mapPartitions(none -> drain(none, counters)), groups, groups).collect();
  }

  /** Merges partitions until at most {@code most} are left, and never two of different groups. */
  private static JavaRDD<long[][]> narrow(JavaRDD<long[][]> states, int most, int groups) {
    if (states.getNumPartitions() <= most) {
      return states;
    }
    int fewer = groups * (1 + (states.getNumPartitions() - 1) / (groups * FAN_IN));
    JavaRDD<long[][]> merged =
        states
            .mapToPair(state -> new Tuple2<>(TaskContext.getPartitionId(), state))
            .partitionBy(new HashPartitioner(fewer))
            .values()
            .mapPartitions(arriving -> List.<long[][]>of(merge(arriving)).iterator());
    return narrow(merged, most, groups);
  }

  private static Iterator<long[][]> drain(Iterator<InternalRow> none, KeyCounter[] counters) {
    if (none.hasNext()) {
      throw new IllegalStateException("A row passed the profile's filter");
    }
    return List.<long[][]>of(states(counters)).iterator();
  }

  private static long[][] states(KeyCounter[] counters) {
    return Arrays.stream(counters).map(KeyCounter::state).toArray(long[][]::new);
  }

  private static long[][] merge(Iterator<long[][]> states) {
    KeyCounts[] merged = Arrays.stream(states.next()).map(KeyCounts::new).toArray(KeyCounts[]::new);
    states.forEachRemaining(
        state -> IntStream.range(0, merged.length).forEach(i -> merged[i].merge(state[i])));
    return Arrays.stream(merged).map(KeyCounts::state).toArray(long[][]::new);
  }
}
