package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Tuple2;

/**
 * A shuffle in {@link Bundle}s that one of our operators runs itself, because it reads some of the
 * partitions more than once.
 *
 * @param compressedBytes the size of each partition
 */
public record RowShuffle(RDD<InternalRow> rows, List<Long> compressedBytes) {
  public static boolean isSupported() {
    return BundledShuffle.isSupported();
  }

  /** Runs the map stage. {@code partition} gives each row its partition's number. */
  @SuppressWarnings("unchecked")
  public static RowShuffle write(
      RDD<InternalRow> input, List<Attribute> columns, Expression partition, int partitions) {
    SparkContext context = input.context();
    int taskBytes = BundledShuffle.taskBytes(TaskMemory.of(context).bufferBytes());
    var place =
        Scala.<Expression>seq(
            Expressions.bound(List.of(partition, Expressions.literal(false)), columns));
    JavaRDD<InternalRow> bundles =
        input
            .toJavaRDD()
            .mapPartitionsWithIndex(
                (task, rows) -> {
                  UnsafeProjection placeOf = UnsafeProjection.create(place);
                  placeOf.initialize(task);
                  return new Bundler(
                      rows,
                      placeOf,
                      IntStream.range(0, partitions).toArray(),
                      new PartitionCounter(partitions),
                      taskBytes);
                },
                false);
    ShuffledRDD<Integer, InternalRow, InternalRow> shuffled =
        (ShuffledRDD<Integer, InternalRow, InternalRow>)
            bundles
                .mapToPair(bundle -> new Tuple2<>(bundle.getInt(0), bundle))
                .partitionBy(new HashPartitioner(BundledShuffle.partitions(partitions)))
                .rdd();
    shuffled.setSerializer(new UnsafeRowSerializer(Bundle.COLUMNS, null));

    long[] bytes =
        input.getNumPartitions() == 0
            ? new long[partitions]
            : await(
                    context.submitMapStage(
                        (ShuffleDependency<Integer, InternalRow, InternalRow>)
                            shuffled.dependencies().head()))
                .bytesByPartitionId();
    int count = columns.size();
    RDD<InternalRow> rows =
        shuffled
            .toJavaRDD()
            .<InternalRow>map(Tuple2::_2)
            .mapPartitions(read -> Bundle.rows(read, count))
            .rdd();
    return new RowShuffle(
        partitions(rows, 0, partitions, 1), Arrays.stream(bytes).boxed().toList());
  }

  /** Every {@code step}th partition from {@code from} up to but not including {@code to}. */
  public static RDD<InternalRow> partitions(RDD<InternalRow> rows, int from, int to, int step) {
    return PartitionPruningRDD.create(
        rows,
        (scala.Function1<Object, Object> & Serializable)
            number -> (int) number >= from && (int) number < to && (int) number % step == 0);
  }

  /** Fails with the job's own exception, which Spark wraps here. */
  private static <T> T await(SimpleFutureAction<T> job) {
    try {
      return job.get();
    } catch (SparkException e) {
      return ExceptionUtils.rethrow(Objects.requireNonNullElse(e.getCause(), e));
    }
  }
}
