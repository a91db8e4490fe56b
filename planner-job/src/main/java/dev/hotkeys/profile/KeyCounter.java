package dev.hotkeys.profile;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds each row to its task's tally. A negative weight counts as zero. */
public final class KeyCounter implements Serializable {
  private static final long serialVersionUID = 1L;

  private final KeyLayout layout;
  private final UnknownValues unknown;
  private final long[] empty;
  private transient @Nullable Counting counting;

  KeyCounter(KeyLayout layout, List<String> unknownValues, int trackedKeys, List<StoredKey> pins) {
    this.layout = layout;
    unknown = new UnknownValues(unknownValues, layout.types());
    empty = KeyCounts.empty(KeySketch.pinning(trackedKeys, pins));
  }

  public KeyWriter key() {
    return counting().key();
  }

  public void add(long rows, long bytes, long cost) {
    counting().add(rows, Math.max(0, bytes), Math.max(0, cost), unknown);
  }

  /** The state of what this copy has counted. */
  long[] state() {
    if (counting == null) {
      return empty;
    }
    counting.flush();
    counting.intake().finish();
    return counting.tally().state();
  }

  @Override
  public String toString() {
    return "profile_key";
  }

  private Counting counting() {
    if (counting == null) {
      KeyCounts tally = new KeyCounts(empty);
      counting =
          new Counting(layout.writer(), new RowBuffer(), tally, new SketchUpdater(tally.sketch()));
    }
    return counting;
  }

  private record Counting(KeyWriter key, RowBuffer batch, KeyCounts tally, SketchUpdater intake) {
    void add(long rows, long bytes, long cost, UnknownValues unknown) {
      tally.classify(key, rows, bytes, unknown);
      if (key.isOversized()) {
        tally.addOversized(rows, bytes, cost);
        key.discard();
        return;
      }
      batch.add(key.header(), key.first(), rows, bytes, cost);
      key.keep();
      if (batch.size == RowBuffer.SIZE) {
        flush();
      }
    }

    void flush() {
      tally.add(batch);
      intake.add(batch, key.words());
      key.clear();
    }
  }
}
