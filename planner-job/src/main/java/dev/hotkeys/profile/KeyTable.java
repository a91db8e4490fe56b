package dev.hotkeys.profile;

import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * A hash table of keys, each with a few numbers, in one array. An <em>entry</em> is a place in that
 * array: the key's header, its numbers, and its words. No entry is at zero.
 */
final class KeyTable {
  private static final int MAX_KEY_WORDS = 600;

  private final int first;

  /** Where the key's words start in an entry. */
  private final int key;

  private long[] arena;
  private int end;
  private int size;

  /** Open addressing. A slot is zero, or an entry under bits of its hash. */
  private final int[] slots;

  /** A bit for each of four times as many hashes as there are slots, set if a key has it. */
  private final long[] filter;

  private final int filterShift;
  private final int slotShift;
  private final int placeBits;

  /**
   * Continues from a {@link #state}, which it leaves untouched.
   *
   * @param first how many words ahead of the entries belong to the caller; at least one
   * @param most the most entries that it will ever hold
   */
  KeyTable(long[] state, int first, int numbers, int most) {
    this.first = first;
    key = 1 + numbers;
    arena = state.clone();
    end = state.length;
    slots = new int[Integer.highestOneBit(3 * most)];
    slotShift = Long.numberOfLeadingZeros(slots.length - 1);
    filter = new long[1 + slots.length / 16];
    filterShift = slotShift - 2;
    placeBits = (int) (2 * Long.highestOneBit((long) most * (key + MAX_KEY_WORDS)) - 1);
    index();
  }

  /** The array itself, until the next insertion. */
  long[] words() {
    return arena;
  }

  long[] state() {
    return Arrays.copyOf(arena, end);
  }

  int size() {
    return size;
  }

  /** The place after the last entry. */
  int end() {
    return end;
  }

  /** The place after an entry, in this table's array or in the state of one like it. */
  int next(long[] words, int entry) {
    return entry + key + StoredKey.lengthOf(words[entry]);
  }

  StoredKey key(int entry) {
    long[] words = Arrays.copyOfRange(arena, entry + key, next(arena, entry));
    return new StoredKey(words, StoredKey.identityOf(arena[entry]));
  }

  /** 1 if the key may be in the table and 0 if it is not, worked out without a branch. */
  int mayHold(long header) {
    int bit = (int) (header >>> filterShift);
    return (int) (filter[bit >>> 6] >>> bit) & 1;
  }

  /** The entry of the key whose words start at {@code from}, or zero. */
  int find(long header, long[] words, int from) {
    int slot = (int) (header >>> slotShift);
    for (int held = slots[slot]; held != 0; held = slots[slot]) {
      if ((held & ~placeBits) == tag(header) && holds(held & placeBits, header, words, from)) {
        return held & placeBits;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    return 0;
  }

  /** Appends a key that is not in the table, with zeros for its numbers. */
  int insert(long header, long[] words, int from) {
    int entry = end;
    end += key + StoredKey.lengthOf(header);
    if (end > arena.length) {
      arena = Arrays.copyOf(arena, end + end / 2);
    }
    arena[entry] = header;
    Arrays.fill(arena, entry + 1, entry + key, 0);
    System.arraycopy(words, from, arena, entry + key, StoredKey.lengthOf(header));
    link(entry);
    return entry;
  }

  /** Removes the entries from one on that meet a test, and moves the others up. */
  void removeIf(int from, IntPredicate test) {
    int kept = from;
    for (int entry = from, next; entry < end; entry = next) {
      next = next(arena, entry);
      if (!test.test(entry)) {
        System.arraycopy(arena, entry, arena, kept, next - entry);
        kept += next - entry;
      }
    }
    end = kept;
    Arrays.fill(slots, 0);
    Arrays.fill(filter, 0);
    index();
  }

  /** So many of the entries from one on, picked by their hashes. */
  int[] sample(int from, int count) {
    int[] entries = new int[count];
    for (int slot = 0, taken = 0; taken < count; slot++) {
      if ((slots[slot] & placeBits) >= from) {
        entries[taken++] = slots[slot] & placeBits;
      }
    }
    return entries;
  }

  private boolean holds(int entry, long header, long[] words, int from) {
    int identity = StoredKey.identityOf(header);
    if (StoredKey.identityOf(arena[entry]) != identity) {
      return false;
    }
    int own = entry + key;
    // The first, the middle two and the last are all the words of most keys, and need no loop.
    int last = identity - 1;
    long difference =
        (arena[own] ^ words[from])
            | (arena[own + (last >> 1)] ^ words[from + (last >> 1)])
            | (arena[own + (identity >> 1)] ^ words[from + (identity >> 1)])
            | (arena[own + last] ^ words[from + last]);
    if (identity > 4) {
      for (int i = 1; i < last; i++) {
        difference |= arena[own + i] ^ words[from + i];
      }
    }
    return difference == 0;
  }

  private void index() {
    size = 0;
    for (int entry = first; entry < end; entry = next(arena, entry)) {
      link(entry);
    }
  }

  private void link(int entry) {
    int slot = (int) (arena[entry] >>> slotShift);
    while (slots[slot] != 0) {
      slot = (slot + 1) & (slots.length - 1);
    }
    slots[slot] = tag(arena[entry]) | entry;
    int bit = (int) (arena[entry] >>> filterShift);
    filter[bit >>> 6] |= 1L << bit;
    size++;
  }

  private int tag(long header) {
    return Integer.reverseBytes((int) (header >>> 32)) & ~placeBits;
  }
}
