package dev.hotkeys.profile;

import dev.hotkeys.internal.spark.Scala;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/**
 * The pieces of a query's input that can be read or left out one by one, after partition pruning.
 * For Spark's file sources they are the files and the splits of large files; for any other source,
 * its input partitions.
 *
 * @param files empty if the units are partitions
 */
record SamplingUnits(RDD<InternalRow> whole, List<PartitionedFile> files) {

  /** Empty unless the query handles each row of a single source independently. It reads no row. */
  static Optional<SamplingUnits> of(QueryExecution query) {
    LogicalPlan node = query.optimizedPlan();
    while (node instanceof Project || node instanceof Filter || node instanceof Generate) {
      node = node.children().head();
    }
    if (!node.children().isEmpty()) {
      return Optional.empty();
    }
    RDD<InternalRow> whole = query.toRdd();
    // A cached scan also has file partitions, but it caches by partition number, so its files
    // must not be regrouped.
    boolean ofFiles =
        node instanceof LogicalRelation
            && Arrays.stream(whole.partitions()).allMatch(FilePartition.class::isInstance);
    List<PartitionedFile> files =
        Arrays.stream(ofFiles ? whole.partitions() : new Partition[0])
            .flatMap(partition -> Arrays.stream(((FilePartition) partition).files()))
            .sorted(
                Comparator.comparing(PartitionedFile::urlEncodedPath)
                    .thenComparingLong(PartitionedFile::start))
            .toList();
    return Optional.of(new SamplingUnits(whole, files));
  }

  /** Each unit's size, in an order that does not depend on the run. Partitions count as equal. */
  long[] sizes() {
    return files.isEmpty()
        ? Arrays.stream(whole.partitions()).mapToLong(partition -> 1).toArray()
        : files.stream().mapToLong(PartitionedFile::length).toArray();
  }

  /**
   * The number of tasks for reading some units, with as many files in a task as Spark would put.
   */
  int tasksFor(int units) {
    return files.isEmpty()
        ? units
        : (int) Math.ceil((double) units * whole.getNumPartitions() / files.size());
  }

  /**
   * The query's rows from the given units. Partition {@code i % tasks} reads the i-th of them.
   *
   * @param tasks at least {@link #tasksFor} and at most the number of units
   */
  RDD<InternalRow> read(int[] units, int tasks) {
    Partition[] partitions = new Partition[tasks];
    Arrays.setAll(
        partitions,
        task ->
            files.isEmpty()
                ? new SampledPartition(task, whole.partitions()[units[task]])
                : new SampledPartition(task, pack(units, task, tasks)));
    return new SampledRdd(whole, partitions);
  }

  private FilePartition pack(int[] units, int task, int tasks) {
    return new FilePartition(
        task,
        IntStream.iterate(task, i -> i < units.length, i -> i + tasks)
            .mapToObj(i -> files.get(units[i]))
            .toArray(PartitionedFile[]::new));
  }

  private record SampledPartition(int index, Partition source) implements Partition {
    @SuppressWarnings({
      "unused",
      "MissingOverride",
      "EffectivelyPrivate"
    }) // The Scala trait calls it.
    public boolean org$apache$spark$Partition$$super$equals(Object other) {
      return equals(other);
    }
  }

  /** Runs the whole query's RDD on the sample's partitions, which may hold other sets of files. */
  private static final class SampledRdd extends RDD<InternalRow> {
    private static final long serialVersionUID = 1L;

    private final RDD<InternalRow> whole;
    private final transient Partition[] partitions;

    SampledRdd(RDD<InternalRow> whole, Partition[] partitions) {
      super(
          whole.context(),
          Scala.<Dependency<?>>seq(List.of(new ParentDependency(whole))),
          whole.elementClassTag());
      this.whole = whole;
      this.partitions = partitions;
    }

    @Override
    public Partition[] getPartitions() {
      return partitions;
    }

    @Override
    public scala.collection.Iterator<InternalRow> compute(Partition partition, TaskContext task) {
      return whole.iterator(((SampledPartition) partition).source(), task);
    }

    @Override
    public scala.collection.immutable.List<String> getPreferredLocations(Partition partition) {
      return Scala.seq(
          ((SampledPartition) partition).source() instanceof FilePartition packed
              ? List.of(packed.preferredLocations())
              : List.of());
    }
  }

  /**
   * Declares the parent RDD but none of its partitions, since their numbers differ from the
   * sample's.
   */
  private static final class ParentDependency extends NarrowDependency<InternalRow> {
    private static final long serialVersionUID = 1L;

    ParentDependency(RDD<InternalRow> parent) {
      super(parent);
    }

    @Override
    public scala.collection.immutable.List<Object> getParents(int partition) {
      return Scala.nil();
    }
  }
}
