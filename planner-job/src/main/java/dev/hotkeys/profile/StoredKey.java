package dev.hotkeys.profile;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key as {@link KeyLayout} spells it. Its first {@code identity} words tell it from others. */
@SuppressWarnings("ArrayRecordComponent") // Never changed, and compared by content below.
record StoredKey(long[] words, int identity) implements Comparable<StoredKey> {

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
