package dev.hotkeys.catalyst;

/**
 * Rows whose key is one string, as columns. It is valid only during the call that it is passed to.
 *
 * @param text holds the bytes of all the keys
 * @param lengths negative for a null key
 */
@SuppressWarnings("ArrayRecordComponent") // Buffers, which nothing compares.
public record TextRun(
    int size, byte[] text, int[] offsets, int[] lengths, long[] bytes, long[] costs) {

  /** Takes such rows many at a time, each as one row of its bytes and cost. */
  public interface Receiver extends Feed.Receiver {
    void addAll(TextRun run);
  }
}
