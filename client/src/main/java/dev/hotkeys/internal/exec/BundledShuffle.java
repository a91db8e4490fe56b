package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.RowStep;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.Step;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.types.DataTypes;

/**
 * A shuffle by key that moves rows in bundles. Spark's shuffle spends more on each narrow row than
 * on its bytes, so this wins back what the salt costs. Every row lands in the partition that a
 * plain shuffle would give it:
 *
 * <pre>
 *   UnbundleRows
 *   +- Exchange hashpartitioning(hotkey_address, 200)
 *      +- BundleRows [pmod(hash(k, cell), 200), is hot]
 * </pre>
 *
 * A bundle's address is a number that hashes to the partition of its rows.
 */
public final class BundledShuffle {
  /** Spark's own metrics of the shuffle count bundles, and this one counts their rows. */
  public static final String ROWS_METRIC = "number of rows unbundled";

  private BundledShuffle() {}

  /** The {@code counted} rows are added to the tally, and bundled apart from the others. */
  static Step of(
      LogicalPlan input,
      List<Expression> keys,
      int partitions,
      Expression counted,
      PartitionCounter tally) {
    Attribute address = Expressions.attribute("hotkey_address", DataTypes.IntegerType);
    Step bundles =
        new Step(
            new Pack(partitions, tally),
            Scala.seq(List.of(Plans.partitionOf(keys, partitions), counted)),
            Scala.seq(
                List.of(address, Expressions.attribute("hotkey_bundle", DataTypes.BinaryType))),
            input);
    return new Step(
        new Unpack(input.output().size()),
        Scala.seq(keys),
        input.output(),
        Plans.repartition(bundles, List.of(address), partitions));
  }

  /** What was shuffled, if {@code node} is the top of a bundled shuffle. */
  public static Optional<LogicalPlan> inputOf(LogicalPlan node) {
    return node instanceof Step unpack
        ? Plans.children(unpack.child()).stream()
            .flatMap(pack -> Plans.children(pack).stream())
            .findFirst()
        : Optional.empty();
  }

  private record Pack(int partitions, PartitionCounter tally) implements RowStep {
    @Override
    public Task task(List<Expression> keys, List<Attribute> input) {
      var place = Scala.<Expression>seq(keys);
      var columns = Scala.<Attribute>seq(input);
      int[] addresses = addresses();
      return rows -> new Bundler(rows, UnsafeProjection.create(place, columns), addresses, tally);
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
    public Partitioning partitioning(Partitioning input, List<Expression> keys) {
      return new UnknownPartitioning(input.numPartitions());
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

  private record Unpack(int columns) implements RowStep {
    @Override
    public Task task(List<Expression> keys, List<Attribute> input) {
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
