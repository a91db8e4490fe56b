package dev.hotkeys.internal.spark;

import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Rows whose key has one part, as columns. It is valid only during the call that it is passed to.
 *
 * @param text holds the bytes of all the keys; null if each key is a word
 * @param keys each key's word, or its {@link Platform} offset in the text
 * @param lengths negative for a null key, and zero for a word
 */
@SuppressWarnings("ArrayRecordComponent") // Buffers, which nothing compares.
public record KeyRun(
    int size, byte @Nullable [] text, long[] keys, int[] lengths, long[] bytes, long[] costs) {

  /** Takes such rows many at a time, each as one row of its bytes and cost. */
  public interface Receiver extends Feed.Receiver {
    void addAll(KeyRun run);
  }

  /** Hands over one row by itself. */
  public void feed(int row, Feed.Receiver receiver) {
    if (lengths[row] < 0) {
      receiver.key().putNull(0);
    } else if (text == null) {
      receiver.key().putWord(0, keys[row]);
    } else {
      receiver.key().putBytes(0, text, keys[row], lengths[row]);
    }
    receiver.add(1, bytes[row], costs[row]);
  }
}
