package dev.hotkeys.source;

import dev.hotkeys.HotKeysException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.sql.execution.datasources.HadoopFileLinesReader;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import scala.Option;

/**
 * The piece of a text file that a task reads, opened as Spark opens it.
 *
 * @param file its URL
 */
record TextSplit(String file, long start, long length, Configuration hadoop) {

  HadoopFileLinesReader lines(Option<byte[]> separator) {
    var piece =
        new PartitionedFile(
            InternalRow.empty(),
            SparkPath.fromUrlString(file),
            start,
            length,
            new String[0],
            0,
            0,
            Source.<Object>scalaMap(Map.of()));
    return new HadoopFileLinesReader(piece, separator, hadoop);
  }

  /** For records that span lines, whose files are never split. */
  InputStream whole() throws IOException {
    return CodecStreams.createInputStream(hadoop, SparkPath.fromUrlString(file).toPath());
  }

  /** The problem continues a sentence that starts with the line. */
  HotKeysException refuse(long line, String problem, String remedy) {
    String from = start == 0 ? "" : " after byte " + start;
    return HotKeysException.badInput(
        "in %s: line %s%s %s".formatted(file, line, from, problem), remedy);
  }
}
