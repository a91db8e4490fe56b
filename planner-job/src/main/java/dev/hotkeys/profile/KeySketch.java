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
 * missed before. When the table overflows, each weight's <em>floor</em> rises to about its
 * (capacity / 8)-th largest upper bound, and the entries at or under the floor in all three weights
 * are evicted. So a key that is not in the table weighs at most the floor, and the bounds of one
 * that is are at most the floor apart. The floor is about 9 / capacity of the total weight at
 * worst, and zero until a key is evicted. Pinned keys are never evicted, so their weights are
 * exact. Rows come in through an {@link SketchUpdater}.
 *
 * <p>An entry takes 56 bytes and its key, and the index about 18 bytes more. InputWeights are not
 * negative, and their sums stop at the largest {@code long}.
 */
final class KeySketch {
  static final int ROWS = 0;
  static final int BYTES = 1;
  static final int COST = 2;
  static final int WEIGHTS = 3;

  // An entry's numbers.
  private static final int SEEN = 1;
  private static final int MISSED = SEEN + WEIGHTS;
  private static final int KEY = MISSED + WEIGHTS;

  // The words ahead of the first entry, which make the table's array all there is to send.
  private static final int FLOOR = 0;
  private static final int CAPACITY = FLOOR + WEIGHTS;
  private static final int PINNED = CAPACITY + 1;
  private static final int PINNED_END = PINNED + 1;
  private static final int FIRST = PINNED_END + 1;

  private static final int SAMPLE = 256;

  /** So many entries outlive any eviction, so that an even input still has keys to list. */
  private static final int ALWAYS_KEPT = 32;

  private final int capacity;
  private final int pinned;
  private final int pinnedEnd;
  private final KeyTable table;
  private final UntrackedBounds floors = (header, weight) -> floor(weight);

  /** Continues from the {@link #state} of another sketch, which it leaves untouched. */
  KeySketch(long[] state) {
    capacity = (int) state[CAPACITY];
    pinned = (int) state[PINNED];
    pinnedEnd = (int) state[PINNED_END];
    // A merge holds two sketches' keys for a moment.
    table = new KeyTable(state, FIRST, 2 * WEIGHTS, 2 * capacity + pinned + 1);
  }

  /** The state of an empty sketch that tracks {@code capacity} keys besides the pinned ones. */
  static long[] pinning(int capacity, List<StoredKey> pins) {
    KeyTable table = new KeyTable(new long[FIRST], FIRST, 2 * WEIGHTS, pins.size() + 1);
    for (StoredKey pin : pins) {
      if (table.find(pin.header(), pin.words(), 0) == 0) {
        table.insert(pin.header(), pin.words(), 0);
      }
    }
    long[] state = table.state();
    state[CAPACITY] = capacity;
    state[PINNED] = table.size();
    state[PINNED_END] = state.length;
    return state;
  }

  /** Takes in the state of a sketch that has the same capacity and pins. */
  void merge(long[] other) {
    // First as if the other had none of our keys; a key that it has gets that floor back below.
    for (int entry = pinnedEnd; entry < table.end(); entry = table.next(table.words(), entry)) {
      addWeights(entry + MISSED, other, FLOOR);
    }
    for (int theirs = FIRST; theirs < other.length; theirs = table.next(other, theirs)) {
      int entry = table.find(other[theirs], other, theirs + KEY);
      if (entry == 0) {
        entry = insert(other[theirs], other, theirs + KEY, floors);
      } else if (entry >= pinnedEnd) {
        for (int weight = 0; weight < WEIGHTS; weight++) {
          if (table.words()[entry + MISSED + weight] != Long.MAX_VALUE) {
            table.words()[entry + MISSED + weight] -= other[FLOOR + weight];
          }
        }
      }
      addWeights(entry + SEEN, other, theirs + SEEN);
      addWeights(entry + MISSED, other, theirs + MISSED);
    }
    addWeights(FLOOR, other, FLOOR);
    while (overflows()) {
      evict(floors);
    }
  }

  long[] state() {
    return table.state();
  }

  long floor(int weight) {
    return table.words()[FLOOR + weight];
  }

  void raiseFloor(int weight, long least) {
    table.words()[FLOOR + weight] = Math.max(floor(weight), least);
  }

  UntrackedBounds floors() {
    return floors;
  }

  int capacity() {
    return capacity;
  }

  KeyTable table() {
    return table;
  }

  /** The keys that have rows. */
  List<StoredKey> keys() {
    List<StoredKey> keys = new ArrayList<>();
    for (int entry = FIRST; entry < table.end(); entry = table.next(table.words(), entry)) {
      if (table.words()[entry + SEEN + ROWS] > 0) {
        keys.add(table.key(entry));
      }
    }
    return keys;
  }

  /** The bounds of any key's rows, bytes and cost, tracked or not. */
  List<Bounds> bounds(StoredKey key) {
    int entry = table.find(key.header(), key.words(), 0);
    return List.of(bounds(entry, ROWS), bounds(entry, BYTES), bounds(entry, COST));
  }

  /** The sum of two weights, which stops at the largest {@code long}. */
  static long plus(long left, long right) {
    long sum = left + right;
    return sum < 0 ? Long.MAX_VALUE : sum;
  }

  void see(int entry, long rows, long bytes, long cost) {
    long[] words = table.words();
    words[entry + SEEN + ROWS] += rows;
    words[entry + SEEN + BYTES] = plus(words[entry + SEEN + BYTES], bytes);
    words[entry + SEEN + COST] = plus(words[entry + SEEN + COST], cost);
  }

  /** Makes an entry that has seen nothing. */
  int insert(long header, long[] key, int from, UntrackedBounds untracked) {
    int entry = table.insert(header, key, from);
    for (int weight = 0; weight < WEIGHTS; weight++) {
      table.words()[entry + MISSED + weight] = untracked.bound(header, weight);
    }
    return entry;
  }

  boolean overflows() {
    return unpinned() > capacity;
  }

  /** Raises the floors, hands the entries under them to {@code heir}, and returns how many. */
  int evict(UntrackedBounds heir) {
    // The sample only picks the new floors. The bounds hold whatever it picks.
    int[] sample = table.sample(pinnedEnd, Math.min(SAMPLE, unpinned()));
    int above = (int) ((long) sample.length * (capacity / 8) / unpinned());
    long[] uppers = new long[sample.length];
    for (int weight = 0; weight < WEIGHTS; weight++) {
      for (int i = 0; i < sample.length; i++) {
        uppers[i] = upper(sample[i], weight);
      }
      Arrays.sort(uppers);
      raiseFloor(weight, uppers[sample.length - 1 - above]);
    }
    return remove(floors, heir);
  }

  /** Drops the entries that weigh no more than they could if they were untracked. */
  void dropWithin(UntrackedBounds untracked) {
    remove(untracked, untracked);
  }

  private int remove(UntrackedBounds limits, UntrackedBounds heir) {
    int before = unpinned();
    int[] removable = {before - Math.min(ALWAYS_KEPT, capacity / 4)};
    table.removeIf(
        pinnedEnd,
        entry -> {
          if (removable[0] <= 0 || !isWithin(entry, limits)) {
            return false;
          }
          removable[0]--;
          for (int weight = 0; weight < WEIGHTS; weight++) {
            heir.cover(table.words()[entry], weight, upper(entry, weight));
          }
          return true;
        });
    return before - unpinned();
  }

  private boolean isWithin(int entry, UntrackedBounds limits) {
    long header = table.words()[entry];
    return upper(entry, ROWS) <= limits.bound(header, ROWS)
        && upper(entry, BYTES) <= limits.bound(header, BYTES)
        && upper(entry, COST) <= limits.bound(header, COST);
  }

  private Bounds bounds(int entry, int weight) {
    return entry == 0
        ? new Bounds(0, floor(weight))
        : new Bounds(table.words()[entry + SEEN + weight], upper(entry, weight));
  }

  private int unpinned() {
    return table.size() - pinned;
  }

  private void addWeights(int to, long[] other, int from) {
    long[] words = table.words();
    for (int weight = 0; weight < WEIGHTS; weight++) {
      words[to + weight] = plus(words[to + weight], other[from + weight]);
    }
  }

  private long upper(int entry, int weight) {
    return plus(table.words()[entry + SEEN + weight], table.words()[entry + MISSED + weight]);
  }
}
