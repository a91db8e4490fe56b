package dev.hotkeys.internal.exec;

import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;

/**
 * Rows on their way to one partition, written in place as one {@code UnsafeRow} of two columns: an
 * {@code int} address, and a {@code binary} that holds each row after its length.
 */
final class Bundle {
  private static final int COLUMNS = 2;
  private static final int ADDRESS = 0;
  private static final int CONTENTS = 1;
  private static final int HEADER_BYTES = (1 + COLUMNS) * Long.BYTES;

  private byte[] bytes = new byte[HEADER_BYTES];
  private int end = HEADER_BYTES;

  /** The bytes of the rows so far. */
  int size() {
    return end - HEADER_BYTES;
  }

  void add(UnsafeRow row) {
    int length = row.getSizeInBytes();
    int next = Math.addExact(end, Integer.BYTES + length);
    if (next > bytes.length) {
      bytes = Arrays.copyOf(bytes, wholeWords(Math.max(next, 2 * end)));
    }
    long at = Platform.BYTE_ARRAY_OFFSET + (long) end;
    Platform.putInt(bytes, at, length);
    row.writeToMemory(bytes, at + Integer.BYTES);
    end = next;
  }

  /**
   * Empties the bundle into a row, which is good until the next {@link #add}.
   *
   * @param keptBytes a larger buffer is let go, so that huge rows do not add up over the partitions
   */
  UnsafeRow take(int address, int keptBytes) {
    Arrays.fill(bytes, end, wholeWords(end), (byte) 0);
    UnsafeRow row = new UnsafeRow(COLUMNS);
    row.pointTo(bytes, wholeWords(end));
    row.setInt(ADDRESS, address);
    row.setLong(CONTENTS, (long) HEADER_BYTES << Integer.SIZE | size());
    end = HEADER_BYTES;
    if (bytes.length > keptBytes) {
      bytes = new byte[HEADER_BYTES];
    }
    return row;
  }

  private static int wholeWords(int bytes) {
    return ByteArrayMethods.roundNumberOfBytesToNearestWord(bytes);
  }

  /** The rows of {@code bundles}, none of which is empty, read in place. */
  static Iterator<InternalRow> rows(Iterator<InternalRow> bundles, int columns) {
    return new Iterator<>() {
      private final UnsafeRow row = new UnsafeRow(columns);
      private UnsafeRow bundle = new UnsafeRow(COLUMNS);
      private long at;
      private long end;

      @Override
      public boolean hasNext() {
        return at < end || bundles.hasNext();
      }

      @Override
      public InternalRow next() {
        if (at == end) {
          bundle = (UnsafeRow) bundles.next();
          at = bundle.getBaseOffset() + HEADER_BYTES;
          end = at + (int) bundle.getLong(CONTENTS);
        }
        int length = Platform.getInt(bundle.getBaseObject(), at);
        row.pointTo(bundle.getBaseObject(), at + Integer.BYTES, length);
        at += Integer.BYTES + length;
        return row;
      }
    };
  }
}
