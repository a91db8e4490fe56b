package dev.hotkeys.source;

import dev.hotkeys.internal.spark.RowFunction;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the layouts of CSV and JSON that Spark misreads without an error, and that leave no
 * trace in a row. At the first row of each split it reads that split's text, so it covers what the
 * scan covers: the day's folders, or the sample.
 */
final class LayoutCheck implements RowFunction.Passing {
  private static final long serialVersionUID = 1L;

  /** The faults of one format. Whatever it cannot parse it leaves to the scan. */
  interface Layout extends Serializable {
    void check(TextSplit split) throws IOException;
  }

  private final Layout layout;
  private final Broadcast<SerializableConfiguration> hadoop;
  private transient @Nullable UTF8String checkedFile;
  private transient long checkedStart;

  LayoutCheck(Layout layout, Broadcast<SerializableConfiguration> hadoop) {
    this.layout = layout;
    this.hadoop = hadoop;
  }

  @Override
  public Object apply(UnsafeRow none) {
    UTF8String file = InputFileBlockHolder.getInputFilePath();
    long start = InputFileBlockHolder.getStartOffset();
    // There is no file when the driver picks folders.
    if (file.numBytes() > 0 && !(file.equals(checkedFile) && start == checkedStart)) {
      long length = InputFileBlockHolder.getLength();
      try {
        layout.check(new TextSplit(file.toString(), start, length, hadoop.value().value()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      checkedFile = file;
      checkedStart = start;
    }
    return true;
  }

  @Override
  public String toString() {
    return "check_layout";
  }
}
