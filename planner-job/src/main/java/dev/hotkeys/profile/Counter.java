package dev.hotkeys.profile;

import dev.hotkeys.catalyst.Feed;
import dev.hotkeys.catalyst.KeySink;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Adds each row to its task's tally. A negative weight counts as zero. */
final class Counter implements Feed.Receiver {
  private static final long serialVersionUID = 1L;

  private final KeyLayout layout;
  private final UnknownValues unknown;
  private final long[] empty;
  private transient @Nullable Counting counting;

  Counter(KeyLayout layout, List<String> unknownValues, int trackedKeys, List<StoredKey> pins) {
    this.layout = layout;
    unknown = new UnknownValues(unknownValues, layout.types());
    empty = Tally.empty(KeySketch.pinning(trackedKeys, pins));
  }

  @Override
  public KeySink key() {
    if (counting == null) {
      counting = new Counting(layout.writer(), new Batch(), new Tally(empty));
    }
    return counting.key();
  }

  @Override
  public void add(long rows, long bytes, long cost) {
    Objects.requireNonNull(counting).add(rows, Math.max(0, bytes), Math.max(0, cost), unknown);
  }

  /** The state of what this copy has counted. */
  long[] state() {
    if (counting == null) {
      return empty;
    }
    counting.flush();
    return counting.tally().state();
  }

  @Override
  public String toString() {
    return "profile_key";
  }

  private record Counting(KeyWriter key, Batch batch, Tally tally) {
    void add(long rows, long bytes, long cost, UnknownValues unknown) {
      tally.add(key, rows, bytes, cost, unknown);
      if (key.isOversized()) {
        key.discard();
        return;
      }
      batch.add(key.header(), key.first(), rows, bytes, cost);
      key.keep();
      if (batch.size == Batch.SIZE) {
        flush();
      }
    }

    void flush() {
      tally.sketch().add(batch, key.words());
      key.clear();
    }
  }
}
