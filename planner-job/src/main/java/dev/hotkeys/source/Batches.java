package dev.hotkeys.source;

import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Spark decodes 4,096 rows of a columnar file at once, whatever their width, so values of megabytes
 * would fill any heap. The footers of a few files tell whether fewer rows must do.
 */
enum Batches {
  PARQUET("spark.sql.parquet.columnarReaderBatchSize") {
    @Override
    long rowBytes(Path file, Configuration hadoop) throws IOException {
      var options = HadoopReadOptions.builder(hadoop, file).build();
      try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(file, hadoop), options)) {
        return reader.getRowGroups().stream()
            .mapToLong(group -> group.getTotalByteSize() / Math.max(1, group.getRowCount()))
            .max()
            .orElse(0);
      }
    }
  },
  ORC("spark.sql.orc.columnarReaderBatchSize") {
    @Override
    long rowBytes(Path file, Configuration hadoop) throws IOException {
      try (var reader = OrcFile.createReader(file, OrcFile.readerOptions(hadoop))) {
        return reader.getRawDataSize() / Math.max(1, reader.getNumberOfRows());
      }
    }
  };

  /** For a message. */
  static final String SETTINGS = PARQUET.setting + " or " + ORC.setting;

  private static final long BATCH_BYTES = 16 << 20;
  private static final int FOOTERS = 8;

  private final String setting;

  Batches(String setting) {
    this.setting = setting;
  }

  /** The average size of a row, uncompressed, where the footer shows it at its largest. */
  abstract long rowBytes(Path file, Configuration hadoop) throws IOException;

  /** A copy of the rows' session that has smaller batches, if they need one. */
  Optional<SparkSession> sessionFor(Dataset<Row> rows, Configuration hadoop) {
    long widest =
        Arrays.stream(rows.inputFiles())
            .limit(FOOTERS)
            .mapToLong(file -> rowBytesIfWhole(new Path(URI.create(file)), hadoop))
            .reduce(1, Math::max);
    long fitting = Math.max(1, BATCH_BYTES / widest);
    if (fitting >= Long.parseLong(rows.sparkSession().conf().get(setting))) {
      return Optional.empty();
    }
    try {
      // From Spark 4 on, only the session's implementing class declares it.
      var copy = (SparkSession) MethodUtils.invokeMethod(rows.sparkSession(), "cloneSession");
      copy.conf().set(setting, fitting);
      return Optional.of(copy);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark cannot copy a session", e);
    }
  }

  /** A damaged file may be another day's. If it is not, the scan reports it. */
  private long rowBytesIfWhole(Path file, Configuration hadoop) {
    try {
      return rowBytes(file, hadoop);
    } catch (IOException | RuntimeException damaged) {
      return 0;
    }
  }
}
