package dev.hotkeys.internal.spark;

import org.apache.spark.unsafe.Platform;

/** Takes the fields of a key, in order and as {@link KeyFields} spells them. */
public interface KeySink {
  void putNull(int field);

  void putWord(int field, long word);

  /** The bytes lie at a {@link Platform} address, and are valid only during the call. */
  void putBytes(int field, Object base, long offset, int length);
}
