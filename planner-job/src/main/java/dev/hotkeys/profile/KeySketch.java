package dev.hotkeys.profile;

import dev.hotkeys.decide.Bounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.unsafe.Platform;

/**
 * A mergeable table of the heaviest keys, of the Misra-Gries family, that weighs each key in three
 * ways with one probe.
 *
 * <p>An entry holds the exact weights seen since it was inserted, and the most that can have been
 * missed before: the <em>floor</em> at that time. When the table overflows, each weight's floor
 * rises to about its (capacity / 8)-th largest upper bound, and the entries at or under the floor
 * in all three weights are evicted. So a key that is not in the table weighs at most the floor, and
 * the bounds of one that is are at most the floor apart. The floor is about 8 / capacity of the
 * total weight at worst, and zero until a key is evicted. Pinned keys are never evicted, so their
 * weights are exact.
 *
 * <p>An entry takes 56 bytes and its key, and the index about 16 bytes more. Weights are not
 * negative, and their sums stop at the largest {@code long}.
 */
final class KeySketch {
  static final int ROWS = 0;
  static final int BYTES = 1;
  static final int COST = 2;
  static final int MAX_KEY_WORDS = 600;
  private static final int WEIGHTS = 3;

  // An entry's words. The first holds its hash, and the lengths of its identity and of its key.
  private static final int SEEN = 1;
  private static final int MISSED = SEEN + WEIGHTS;
  private static final int KEY = MISSED + WEIGHTS;

  // The words ahead of the first entry, which make the arena all there is to send.
  private static final int FLOOR = 0;
  private static final int CAPACITY = FLOOR + WEIGHTS;
  private static final int PINNED_END = CAPACITY + 1;
  private static final int FIRST = PINNED_END + 1;

  private static final int SAMPLE = 256;

  /** So many entries outlive any eviction, so that an even input still has keys to list. */
  private static final int ALWAYS_KEPT = 32;

  private static final long HASH_BITS = 0xFFFF_FFFF_0000_0000L;

  private final int capacity;
  private final int pinnedEnd;
  private long[] arena;
  private int end;
  private int unpinned;

  /** Open addressing. A slot is zero, or an entry's place in the arena under bits of its hash. */
  private final int[] slots;

  private final int placeBits;

  /** Continues from the {@link #state} of another sketch, which it leaves untouched. */
  KeySketch(long[] state) {
    capacity = (int) state[CAPACITY];
    pinnedEnd = (int) state[PINNED_END];
    arena = state.clone();
    end = state.length;
    int pinned = 0;
    for (int entry = FIRST; entry < pinnedEnd; entry = next(arena, entry)) {
      pinned++;
    }
    // A merge holds two sketches' keys for a moment.
    int most = 2 * capacity + pinned + 1;
    slots = new int[Integer.highestOneBit(3 * most)];
    placeBits = (int) (2 * Long.highestOneBit((long) most * (KEY + MAX_KEY_WORDS)) - 1);
    index();
  }

  /** The state of an empty sketch that tracks {@code capacity} keys besides the pinned ones. */
  static long[] pinning(int capacity, List<StoredKey> pins) {
    KeySketch distinct = new KeySketch(empty(Math.max(1, pins.size())));
    for (StoredKey pin : pins) {
      long header = header(pin);
      int slot = distinct.slotOf(header, pin.words(), 0);
      if (distinct.slots[slot] == 0) {
        distinct.insert(slot, header, pin.words(), 0);
      }
    }
    long[] state = distinct.state();
    state[CAPACITY] = capacity;
    state[PINNED_END] = state.length;
    return state;
  }

  /**
   * Adds weight to the key whose words lie at a {@link Platform} offset. They are hashed while they
   * are copied to where a new entry would go, since most rows of a large input make one.
   *
   * @param identity how many of the key's words tell it from other keys
   * @param length how many are kept; those past the identity come from the key's first row
   */
  void add(byte[] memory, long offset, int identity, int length, long rows, long bytes, long cost) {
    int key = reserve(length);
    long[] words = arena;
    long sum = 0;
    for (int i = 0; i < length; i++) {
      long word = Platform.getLong(memory, offset + 8L * i);
      words[key + i] = word;
      sum += i < identity ? mix(word, i) : 0;
    }
    long header = header(sum, identity, length);
    int slot = slotOf(header, words, key);
    int entry = slots[slot] & placeBits;
    if (entry == 0) {
      entry = commit(slot, header);
      arena[entry + SEEN + ROWS] = rows;
      arena[entry + SEEN + BYTES] = bytes;
      arena[entry + SEEN + COST] = cost;
      if (unpinned > capacity) {
        evict();
      }
    } else {
      arena[entry + SEEN + ROWS] += rows;
      arena[entry + SEEN + BYTES] = plus(arena[entry + SEEN + BYTES], bytes);
      arena[entry + SEEN + COST] = plus(arena[entry + SEEN + COST], cost);
    }
  }

  /** Takes in the state of a sketch that has the same capacity and pins. */
  void merge(long[] other) {
    // First as if the other had none of our keys; a key that it has gets that floor back below.
    int ours = end;
    for (int entry = pinnedEnd; entry < ours; entry = next(arena, entry)) {
      addWeights(entry + MISSED, other, FLOOR);
    }
    for (int theirs = FIRST; theirs < other.length; theirs = next(other, theirs)) {
      int slot = slotOf(other[theirs], other, theirs + KEY);
      int entry = slots[slot] & placeBits;
      if (entry == 0) {
        entry = insert(slot, other[theirs], other, theirs + KEY);
      } else if (entry >= pinnedEnd) {
        for (int weight = 0; weight < WEIGHTS; weight++) {
          if (arena[entry + MISSED + weight] != Long.MAX_VALUE) {
            arena[entry + MISSED + weight] -= other[FLOOR + weight];
          }
        }
      }
      addWeights(entry + SEEN, other, theirs + SEEN);
      addWeights(entry + MISSED, other, theirs + MISSED);
    }
    addWeights(FLOOR, other, FLOOR);
    while (unpinned > capacity) {
      evict();
    }
  }

  long[] state() {
    return Arrays.copyOf(arena, end);
  }

  long floor(int weight) {
    return arena[FLOOR + weight];
  }

  /** The keys that have rows. */
  List<StoredKey> keys() {
    List<StoredKey> keys = new ArrayList<>();
    for (int entry = FIRST; entry < end; entry = next(arena, entry)) {
      if (arena[entry + SEEN + ROWS] > 0) {
        long[] words = Arrays.copyOfRange(arena, entry + KEY, next(arena, entry));
        keys.add(new StoredKey(words, identity(arena[entry])));
      }
    }
    return keys;
  }

  /** The bounds of any key's rows, bytes and cost, tracked or not. */
  List<Bounds> bounds(StoredKey key) {
    int entry = slots[slotOf(header(key), key.words(), 0)] & placeBits;
    return List.of(bounds(entry, ROWS), bounds(entry, BYTES), bounds(entry, COST));
  }

  /** The sum of two weights, which stops at the largest {@code long}. */
  static long plus(long left, long right) {
    long sum = left + right;
    return sum < 0 ? Long.MAX_VALUE : sum;
  }

  private Bounds bounds(int entry, int weight) {
    return entry == 0
        ? new Bounds(0, floor(weight))
        : new Bounds(arena[entry + SEEN + weight], upper(entry, weight));
  }

  private static long[] empty(int capacity) {
    long[] state = new long[FIRST];
    state[CAPACITY] = capacity;
    state[PINNED_END] = FIRST;
    return state;
  }

  /** No word's part of the hash waits for another's. */
  private static long mix(long word, int index) {
    long salted = word + (index + 1) * 0x9E37_79B9_7F4A_7C15L;
    long product = (salted ^ (salted >>> 32)) * 0xBF58_476D_1CE4_E5B9L;
    return product ^ (product >>> 29);
  }

  private static long header(long mixed, int identity, int length) {
    return (mixed & HASH_BITS) | (long) identity << 16 | length;
  }

  private static long header(StoredKey key) {
    long sum = 0;
    for (int i = 0; i < key.identity(); i++) {
      sum += mix(key.words()[i], i);
    }
    return header(sum, key.identity(), key.words().length);
  }

  /** The slot that holds the key, or else the free one where it belongs. */
  private int slotOf(long header, long[] key, int from) {
    int mask = slots.length - 1;
    for (int slot = (int) (header >>> (32 + Integer.numberOfLeadingZeros(mask)));
        ;
        slot = (slot + 1) & mask) {
      int held = slots[slot];
      if (held == 0
          || ((held & ~placeBits) == tag(header) && holds(held & placeBits, header, key, from))) {
        return slot;
      }
    }
  }

  private boolean holds(int entry, long header, long[] key, int from) {
    int identity = identity(header);
    if (identity(arena[entry]) != identity) {
      return false;
    }
    long difference = 0;
    for (int i = 0; i < identity; i++) {
      difference |= arena[entry + KEY + i] ^ key[from + i];
    }
    return difference == 0;
  }

  /** Appends an entry that has seen nothing. */
  private int insert(int slot, long header, long[] key, int from) {
    int to = reserve((char) header);
    Arrays.fill(arena, end, to, 0);
    System.arraycopy(key, from, arena, to, (char) header);
    return commit(slot, header);
  }

  /** Makes room for one more entry, and returns the place of its key. */
  private int reserve(int length) {
    int needed = end + KEY + length;
    if (needed > arena.length) {
      arena = Arrays.copyOf(arena, needed + needed / 2);
    }
    return end + KEY;
  }

  /** Makes an entry of the key in the reserved room, and leaves its seen weights as they are. */
  private int commit(int slot, long header) {
    int entry = end;
    long[] words = arena;
    words[entry] = header;
    words[entry + MISSED + ROWS] = words[FLOOR + ROWS];
    words[entry + MISSED + BYTES] = words[FLOOR + BYTES];
    words[entry + MISSED + COST] = words[FLOOR + COST];
    slots[slot] = tag(header) | entry;
    end = entry + KEY + (char) header;
    unpinned++;
    return entry;
  }

  private void evict() {
    raiseFloors();
    int evictable = unpinned - Math.min(ALWAYS_KEPT, capacity / 4);
    int kept = pinnedEnd;
    for (int entry = pinnedEnd, next; entry < end; entry = next) {
      next = next(arena, entry);
      if (evictable > 0
          && upper(entry, ROWS) <= floor(ROWS)
          && upper(entry, BYTES) <= floor(BYTES)
          && upper(entry, COST) <= floor(COST)) {
        evictable--;
      } else {
        System.arraycopy(arena, entry, arena, kept, next - entry);
        kept += next - entry;
      }
    }
    end = kept;
    Arrays.fill(slots, 0);
    index();
  }

  /** The sample only picks the new floors. The bounds hold whatever it picks. */
  private void raiseFloors() {
    long[][] uppers = new long[WEIGHTS][Math.min(SAMPLE, unpinned)];
    int size = uppers[0].length;
    for (int slot = 0, taken = 0; taken < size; slot++) {
      int entry = slots[slot] & placeBits;
      if (entry >= pinnedEnd) {
        for (int weight = 0; weight < WEIGHTS; weight++) {
          uppers[weight][taken] = upper(entry, weight);
        }
        taken++;
      }
    }
    int above = (int) ((long) size * (capacity / 8) / unpinned);
    for (int weight = 0; weight < WEIGHTS; weight++) {
      Arrays.sort(uppers[weight]);
      arena[FLOOR + weight] = Math.max(floor(weight), uppers[weight][size - 1 - above]);
    }
  }

  private void index() {
    unpinned = 0;
    for (int entry = FIRST; entry < end; entry = next(arena, entry)) {
      slots[slotOf(arena[entry], arena, entry + KEY)] = tag(arena[entry]) | entry;
      unpinned += entry < pinnedEnd ? 0 : 1;
    }
  }

  private void addWeights(int to, long[] other, int from) {
    for (int weight = 0; weight < WEIGHTS; weight++) {
      arena[to + weight] = plus(arena[to + weight], other[from + weight]);
    }
  }

  private long upper(int entry, int weight) {
    return plus(arena[entry + SEEN + weight], arena[entry + MISSED + weight]);
  }

  private int tag(long header) {
    return Integer.reverseBytes((int) (header >>> 32)) & ~placeBits;
  }

  private static int identity(long header) {
    return (char) (header >>> 16);
  }

  private static int next(long[] words, int entry) {
    return entry + KEY + (char) words[entry];
  }
}
