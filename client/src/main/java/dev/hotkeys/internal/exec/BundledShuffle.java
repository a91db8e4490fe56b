package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.types.DataTypes;

/**
 * A shuffle by key that moves rows in bundles. Spark's shuffle spends more on each narrow row than
 * on its bytes, so this wins back what the salt costs. Every row lands in the partition that a
 * plain shuffle would give it:
 *
 * <pre>
 *   UnbundleRows
 *   +- Exchange hashpartitioning(hotkey_address, 200)
 *      +- BundleRows [pmod(hash(k, salt), 200), is hot]
 * </pre>
 *
 * A bundle's address is a number that hashes to the partition of its rows.
 */
public final class BundledShuffle {
  /** Spark's own metrics of the shuffle count bundles, and this one counts their rows. */
  public static final String ROWS_METRIC = "number of rows unbundled";

  /** The most that a task's unfinished bundles hold, however much memory it has. */
  private static final int MAX_TASK_BYTES = 4 << 20;

  private BundledShuffle() {}

  /**
   * The pieces of a large row must arrive one after another, which only Spark's own shuffle is
   * known to ensure.
   */
  static boolean isSupported() {
    return SparkEnv.get()
        .shuffleManager()
        .getClass()
        .getName()
        .equals("org.apache.spark.shuffle.sort.SortShuffleManager");
  }

  /**
   * Up to a threshold, which is also its default number of partitions, Spark has each task write a
   * file for each partition so as not to sort records. Bundles are too few for sorting to matter,
   * so one partition more saves all those files.
   */
  static int partitions(int wanted) {
    return wanted == SparkEnv.get().conf().getInt("spark.shuffle.sort.bypassMergeThreshold", 200)
        ? wanted + 1
        : wanted;
  }

  /** {@code bufferBytes} is what a task may hold on the heap. */
  static Step of(
      LogicalPlan input,
      List<Expression> keys,
      int partitions,
      Expression isHot,
      PartitionCounter counter,
      long bufferBytes) {
    Attribute address = Expressions.attribute("hotkey_address", DataTypes.IntegerType);
    Step bundles =
        new Step(
            new Pack(partitions, counter, taskBytes(bufferBytes)),
            Scala.seq(List.of(Plans.partitionOf(keys, partitions), isHot)),
            Scala.seq(
                List.of(address, Expressions.attribute("hotkey_bundle", DataTypes.BinaryType))),
            input);
    return new Step(
        new Unpack(input.output().size()),
        Scala.seq(keys),
        input.output(),
        Plans.repartition(bundles, List.of(address), partitions));
  }

  static int taskBytes(long bufferBytes) {
    return (int) Math.min(MAX_TASK_BYTES, bufferBytes / 4);
  }

  private record Pack(int partitions, PartitionCounter counter, int taskBytes)
      implements RowStep.InTask {
    @Override
    public FlatMapFunction<Iterator<InternalRow>, InternalRow> task(
        List<Expression> keys, List<Attribute> input) {
      var place = Scala.<Expression>seq(keys);
      var columns = Scala.<Attribute>seq(input);
      int[] addresses = addresses();
      return rows ->
          new Bundler(rows, UnsafeProjection.create(place, columns), addresses, counter, taskBytes);
    }

    private int[] addresses() {
      int[] addresses = new int[partitions];
      for (int address = 1, missing = partitions; missing > 0; address++) {
        int partition =
            (Integer)
                Plans.partitionOf(List.of(Expressions.literal(address)), partitions).eval(null);
        if (addresses[partition] == 0) {
          addresses[partition] = address;
          missing--;
        }
      }
      return addresses;
    }

    @Override
    public String metric() {
      return "number of bundles";
    }

    @Override
    public String toString() {
      return "BundleRows";
    }
  }

  private record Unpack(int columns) implements RowStep.InTask {
    @Override
    public FlatMapFunction<Iterator<InternalRow>, InternalRow> task(
        List<Expression> keys, List<Attribute> input) {
      return bundles -> Bundle.rows(bundles, columns);
    }

    @Override
    public Partitioning partitioning(Partitioning input, List<Expression> keys) {
      return input instanceof HashPartitioning
          ? new HashPartitioning(Scala.seq(keys), input.numPartitions())
          : input;
    }

    @Override
    public String metric() {
      return ROWS_METRIC;
    }

    @Override
    public String toString() {
      return "UnbundleRows";
    }
  }
}
