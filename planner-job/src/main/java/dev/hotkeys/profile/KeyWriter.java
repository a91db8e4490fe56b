package dev.hotkeys.profile;

import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.unsafe.Platform;

/** Writes one key after another as the words of {@link KeyLayout}, and hashes them on the way. */
public final class KeyWriter {
  /** A null's word. Any would do, as the null bits decide, but a rare one keeps hashes apart. */
  private static final long NULL = 0xD6E8_FEB8_6659_FD93L;

  /** The most words that a field takes without asking for room: a length and 16 bytes. */
  private static final int SHORT_FIELD = 3;

  private static final boolean BIG_ENDIAN = ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);

  private final int parts;
  private final int[] starts;
  private long[] words;

  /** Where the current key starts. Those before it wait in a {@link RowBuffer}. */
  private int first;

  private int end = 1;
  private long hash;

  /** The first {@code parts} of the fields are the key's identity. */
  KeyWriter(int parts, int fields) {
    this.parts = parts;
    starts = new int[fields];
    words = new long[1 + SHORT_FIELD * fields];
  }

  public void putNull(int field) {
    words[first] |= 1L << field;
    putWord(field, NULL);
  }

  public void putWord(int field, long word) {
    starts[field] = end;
    hash += write(words, first, end++, word);
  }

  public void putBytes(int field, Object base, long offset, int length) {
    if (base instanceof byte[] array) {
      putArray(field, array, offset, length);
    } else {
      byte[] copy = new byte[length];
      Platform.copyMemory(base, offset, copy, Platform.BYTE_ARRAY_OFFSET, length);
      putArray(field, copy, Platform.BYTE_ARRAY_OFFSET, length);
    }
  }

  /** Starts the next key after this one. */
  void keep() {
    reserve(end + 1);
    startAt(end);
  }

  /** Starts the next key in place of this one. */
  void discard() {
    startAt(first);
  }

  /** Starts the next key in place of all that were kept. */
  void clear() {
    startAt(0);
  }

  /** Valid until the next field is put. */
  long[] words() {
    return words;
  }

  int first() {
    return first;
  }

  int start(int field) {
    return starts[field];
  }

  boolean hasNull() {
    return words[first] != 0;
  }

  boolean isOversized() {
    return end - first > 1 + starts.length + KeyLayout.MAX_KEY_BYTES / Long.BYTES;
  }

  /** The same as {@code stored().header()}. */
  long header() {
    return parts == starts.length
        ? StoredKey.header(hash, end - first, end - first)
        : stored().header();
  }

  StoredKey stored() {
    int identity = (parts == starts.length ? end : starts[parts]) - first;
    return new StoredKey(Arrays.copyOfRange(words, first, end), identity);
  }

  private void startAt(int place) {
    first = place;
    words[place] = 0;
    end = place + 1;
    hash = 0;
  }

  /** Makes room up to a place, and for short fields after it. */
  private void reserve(int place) {
    int needed = place + SHORT_FIELD * starts.length;
    if (needed > words.length) {
      words = Arrays.copyOf(words, needed + needed / 4);
    }
  }

  private void putArray(int field, byte[] array, long offset, int length) {
    starts[field] = end;
    if (length > 2 * Long.BYTES) {
      reserve(end + fieldWords(length));
    }
    hash += writeField(words, first, end, array, offset, length);
    end += fieldWords(length);
  }

  private static int fieldWords(int length) {
    return 2 + ((length - 1) >> 3);
  }

  /**
   * Writes a length and bytes at {@code at}, and returns their part of the hash. Most keys are
   * short, and a loop or a branch on their lengths would cost more than the work.
   */
  private static long writeField(
      long[] words, int first, int at, byte[] array, long offset, int length) {
    long sum = write(words, first, at, length);
    if (length == 0) {
      return sum;
    }
    // The words ahead of the last. A read may start before the bytes, even in the array's header.
    int whole = (length - 1) >> 3;
    if (whole > 1) {
      for (int i = 0; i < whole; i++) {
        sum += write(words, first, at + 1 + i, read(array, offset + 8L * i));
      }
    } else {
      // If there is none, this one is overwritten and counts for nothing.
      sum += write(words, first, at + 1, read(array, offset + 8L * (whole - 1))) & -whole;
    }
    long last = read(array, offset + length - Long.BYTES) >>> (-length * Byte.SIZE);
    return sum + write(words, first, at + 1 + whole, last);
  }

  /** Returns the word's part of the hash of the key that starts at {@code first}. */
  private static long write(long[] words, int first, int index, long word) {
    words[index] = word;
    return StoredKey.mix(word, index - first);
  }

  private static long read(byte[] array, long offset) {
    long word = Platform.getLong(array, offset);
    return BIG_ENDIAN ? Long.reverseBytes(word) : word;
  }
}
