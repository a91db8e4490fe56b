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
 *
 * <p>Spark's shuffle writer copies each record twice, so a row above {@link #MAX_ROW_BYTES} travels
 * in pieces. Each piece is a bundle of its own, and starts with minus the number of the row's bytes
 * that are still to come, its own included.
 */
final class Bundle {
  static final int MAX_ROW_BYTES = 64 << 10;

  static final int COLUMNS = 2;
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
    append(row.getSizeInBytes(), row, 0, row.getSizeInBytes());
  }

  /**
   * Adds the piece of a large row that starts at {@code from}, and returns where the next starts.
   */
  int addPiece(UnsafeRow row, int from) {
    int remaining = row.getSizeInBytes() - from;
    int length = Math.min(remaining, MAX_ROW_BYTES);
    append(-remaining, row, from, length);
    return from + length;
  }

  private void append(int prefix, UnsafeRow row, int from, int length) {
    int next = end + Integer.BYTES + length;
    if (next > bytes.length) {
      bytes = Arrays.copyOf(bytes, wholeWords(Math.max(next, 2 * end)));
    }
    long at = Platform.BYTE_ARRAY_OFFSET + (long) end;
    Platform.putInt(bytes, at, prefix);
    Platform.copyMemory(
        row.getBaseObject(), row.getBaseOffset() + from, bytes, at + Integer.BYTES, length);
    end = next;
  }

  /**
   * Empties the bundle into a row, which is good until the next {@link #add}.
   *
   * @param keptBytes a larger buffer is let go, so that wide rows do not add up over the partitions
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

  /** The rows of {@code bundles}, none of which is empty. All but large rows are read in place. */
  static Iterator<InternalRow> rows(Iterator<InternalRow> bundles, int columns) {
    return new Iterator<>() {
      private final UnsafeRow row = new UnsafeRow(columns);
      private UnsafeRow bundle = new UnsafeRow(COLUMNS);
      private byte[] large = new byte[0];
      private long at;
      private long end;

      @Override
      public boolean hasNext() {
        return at < end || bundles.hasNext();
      }

      @Override
      public InternalRow next() {
        int length = nextPrefix();
        if (length < 0) {
          assemble(-length);
        } else {
          row.pointTo(bundle.getBaseObject(), at, length);
          at += length;
        }
        return row;
      }

      private int nextPrefix() {
        if (at == end) {
          bundle = (UnsafeRow) bundles.next();
          at = bundle.getBaseOffset() + HEADER_BYTES;
          end = at + (int) bundle.getLong(CONTENTS);
        }
        at += Integer.BYTES;
        return Platform.getInt(bundle.getBaseObject(), at - Integer.BYTES);
      }

      private void assemble(int length) {
        if (large.length < length) {
          large = new byte[length];
        }
        for (long done = 0; done < length; at = end) {
          if (done > 0 && nextPrefix() != done - length) {
            throw new IllegalStateException("The shuffle changed the order of a task's records");
          }
          Platform.copyMemory(
              bundle.getBaseObject(), at, large, Platform.BYTE_ARRAY_OFFSET + done, end - at);
          done += end - at;
        }
        row.pointTo(large, length);
      }
    };
  }
}
