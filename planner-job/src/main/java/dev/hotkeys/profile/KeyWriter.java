package dev.hotkeys.profile;

import dev.hotkeys.catalyst.KeySink;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.unsafe.Platform;

/** Writes one key after another as the words of {@link KeyLayout}, and hashes them on the way. */
final class KeyWriter implements KeySink {
  /** A null's word. Any would do, as the null bits decide, but a rare one keeps hashes apart. */
  private static final long NULL = 0xD6E8_FEB8_6659_FD93L;

  /** The most words that a field takes without asking for room: a length and 16 bytes. */
  private static final int SHORT_FIELD = 3;

  private static final boolean BIG_ENDIAN = ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);

  private final int parts;
  private final int[] starts;
  private long[] words;

  /** Where the current key starts. Those before it wait in a {@link Batch}. */
  private int first;

  private int end = 1;
  private long hash;

  /** The first {@code parts} of the fields are the key's identity. */
  KeyWriter(int parts, int fields) {
    this.parts = parts;
    starts = new int[fields];
    words = new long[1 + SHORT_FIELD * fields];
  }

  @Override
  public void putNull(int field) {
    words[first] |= 1L << field;
    putWord(field, NULL);
  }

  @Override
  public void putWord(int field, long word) {
    starts[field] = end;
    hash += write(end++, word);
  }

  @Override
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

  /** Most keys are short, and a loop of one or two turns costs more than the work in it. */
  private void putArray(int field, byte[] array, long offset, int length) {
    int at = end;
    starts[field] = at;
    long sum = write(at++, length);
    if (length > 2 * Long.BYTES) {
      int whole = (length - 1) / Long.BYTES;
      sum += writeAll(at, array, offset, whole);
      at += whole;
    } else if (length > Long.BYTES) {
      sum += write(at++, read(array, offset));
    }
    if (length > 0) {
      // The word that ends with the last byte. It starts, at the earliest, in the array's header.
      sum += write(at++, read(array, offset + length - Long.BYTES) >>> (-length * Byte.SIZE));
    }
    end = at;
    hash += sum;
  }

  private long writeAll(int at, byte[] array, long offset, int count) {
    reserve(at + count);
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += write(at + i, read(array, offset + 8L * i));
    }
    return sum;
  }

  /** Returns the word's part of the hash. */
  private long write(int index, long word) {
    words[index] = word;
    return StoredKey.mix(word, index - first);
  }

  private static long read(byte[] array, long offset) {
    long word = Platform.getLong(array, offset);
    return BIG_ENDIAN ? Long.reverseBytes(word) : word;
  }
}
