package dev.hotkeys.source;

import java.net.URI;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Spark decodes 4,096 rows of Parquet at once, whatever their width, so values of megabytes would
 * fill any heap. The footers of a few files tell whether fewer rows must do.
 */
final class ParquetBatches {
  private static final String ROWS = "spark.sql.parquet.columnarReaderBatchSize";
  private static final long BATCH_BYTES = 16 << 20;
  private static final int FOOTERS = 8;

  private ParquetBatches() {}

  /** A copy of the rows' session that has smaller batches, if they need one. */
  static Optional<SparkSession> sessionFor(Dataset<Row> rows, SourceFiles files) {
    long widest = 1;
    for (String file : Arrays.stream(rows.inputFiles()).limit(FOOTERS).toList()) {
      for (BlockMetaData group : files.rowGroups(new Path(URI.create(file)))) {
        widest = Math.max(widest, group.getTotalByteSize() / Math.max(1, group.getRowCount()));
      }
    }
    long fitting = Math.max(1, BATCH_BYTES / widest);
    if (fitting >= Long.parseLong(rows.sparkSession().conf().get(ROWS))) {
      return Optional.empty();
    }
    try {
      // From Spark 4 on, only the session's implementing class declares it.
      var copy = (SparkSession) MethodUtils.invokeMethod(rows.sparkSession(), "cloneSession");
      copy.conf().set(ROWS, fitting);
      return Optional.of(copy);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark cannot copy a session", e);
    }
  }
}
