package dev.hotkeys.profile;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key as {@link KeyLayout} spells it. Its first {@code identity} words tell it from others. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and compared by content below.
record StoredKey(long[] words, int identity) implements Comparable<StoredKey> {
  private static final long HASH_BITS = 0xFFFF_FFFF_0000_0000L;

  /** One word that holds the key's hash, and the lengths of its identity and of all of it. */
  long header() {
    long hash = 0;
    for (int i = 1; i < identity; i++) {
      hash += mix(words[i], i);
    }
    return header(hash, identity, words.length);
  }

  static long header(long hash, int identity, int length) {
    return (hash & HASH_BITS) | (long) identity << 16 | length;
  }

  static int identityOf(long header) {
    return (char) (header >>> 16);
  }

  static int lengthOf(long header) {
    return (char) header;
  }

  /** The hash is the sum of this over the words after the null bits, so none waits for another. */
  static long mix(long word, int index) {
    long salted = word + index * 0x9E37_79B9_7F4A_7C15L;
    long product = (salted ^ (salted >>> 32)) * 0xBF58_476D_1CE4_E5B9L;
    return product ^ (product >>> 29);
  }

  @Override
  public int compareTo(StoredKey other) {
    return Arrays.compare(words, 0, identity, other.words, 0, other.identity);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredKey key && compareTo(key) == 0;
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(Arrays.copyOf(words, identity));
  }
}
