package dev.hotkeys.profile;

import dev.hotkeys.decide.Bounds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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
 * <p>An entry takes 56 bytes and its key, and the index 32 bytes an entry or more. Weights are not
 * negative, and their sums stop at the largest {@code long}.
 */
final class KeySketch {
  static final int ROWS = 0;
  static final int BYTES = 1;
  static final int COST = 2;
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

  /** Open addressing. A slot holds an entry's hash and its place in the arena, or zero. */
  private final long[] slots;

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
    slots = new long[2 * Integer.highestOneBit(2 * (2 * capacity + pinned) - 1)];
    index();
  }

  /** The state of an empty sketch that tracks {@code capacity} keys besides the pinned ones. */
  static long[] pinning(int capacity, List<StoredKey> pins) {
    KeySketch distinct = new KeySketch(header(Math.max(1, pins.size())));
    pins.forEach(pin -> distinct.add(pin.words(), pin.identity(), pin.words().length, 0, 0, 0));
    long[] state = distinct.state();
    state[CAPACITY] = capacity;
    state[PINNED_END] = state.length;
    return state;
  }

  /**
   * Adds weight to a key.
   *
   * @param identity how many of the key's words tell it from other keys
   * @param length how many are kept; those past the identity come from the key's first row
   */
  void add(long[] key, int identity, int length, long rows, long bytes, long cost) {
    long header = hash(key, identity) | (long) identity << 16 | length;
    int slot = slotOf(header, key, 0);
    int entry = (int) slots[slot];
    if (entry == 0) {
      entry = insert(slot, header, key, 0);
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
      int entry = (int) slots[slot];
      if (entry == 0) {
        entry = insert(slot, other[theirs], other, theirs + KEY);
        Arrays.fill(arena, entry + SEEN, entry + MISSED, 0);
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
    long header = hash(key.words(), key.identity()) | (long) key.identity() << 16;
    int entry = (int) slots[slotOf(header, key.words(), 0)];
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

  private static long[] header(int capacity) {
    long[] state = new long[FIRST];
    state[CAPACITY] = capacity;
    state[PINNED_END] = FIRST;
    return state;
  }

  private static long hash(long[] key, int identity) {
    long hash = 0;
    for (int i = 0; i < identity; i++) {
      hash = (hash ^ key[i]) * 0x9E37_79B9_7F4A_7C15L;
      hash ^= hash >>> 29;
    }
    return (hash * 0xBF58_476D_1CE4_E5B9L) & HASH_BITS;
  }

  /** The slot that holds the key, or else the free one where it belongs. */
  private int slotOf(long header, long[] key, int from) {
    int mask = slots.length - 1;
    for (int slot = (int) (header >>> 32) & mask; ; slot = (slot + 1) & mask) {
      long held = slots[slot];
      if (held == 0
          || (((held ^ header) & HASH_BITS) == 0 && holds((int) held, header, key, from))) {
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

  /** Appends an entry, and leaves its seen weights for the caller to set. */
  private int insert(int slot, long header, long[] key, int from) {
    int entry = end;
    int length = (char) header;
    end = entry + KEY + length;
    if (end > arena.length) {
      arena = Arrays.copyOf(arena, end + end / 2);
    }
    long[] words = arena;
    words[entry] = header;
    words[entry + MISSED + ROWS] = words[FLOOR + ROWS];
    words[entry + MISSED + BYTES] = words[FLOOR + BYTES];
    words[entry + MISSED + COST] = words[FLOOR + COST];
    for (int i = 0; i < length; i++) {
      words[entry + KEY + i] = key[from + i];
    }
    slots[slot] = (header & HASH_BITS) | entry;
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
      int entry = (int) slots[slot];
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
      slots[slotOf(arena[entry], arena, entry + KEY)] = (arena[entry] & HASH_BITS) | entry;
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

  private static int identity(long header) {
    return (char) (header >>> 16);
  }

  private static int next(long[] words, int entry) {
    return entry + KEY + (char) words[entry];
  }
}
