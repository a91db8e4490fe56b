package dev.hotkeys.profile;

import dev.hotkeys.internal.spark.KeyRun;
import dev.hotkeys.internal.spark.KeySink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds each row to its task's tally. A negative weight counts as zero. */
final class Counter implements KeyRun.Receiver {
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
    return counting().key();
  }

  @Override
  public void add(long rows, long bytes, long cost) {
    counting().add(rows, Math.max(0, bytes), Math.max(0, cost), unknown);
  }

  @Override
  public void addAll(KeyRun run) {
    int row = 0;
    while (row < run.size()) {
      int next = counting().addAll(run, row, unknown);
      if (next == row) {
        run.feed(next++, this);
      }
      row = next;
    }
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
      Tally tally = new Tally(empty);
      counting = new Counting(layout.writer(), new Batch(), tally, new Intake(tally.sketch()));
    }
    return counting;
  }

  private record Counting(KeyWriter key, Batch batch, Tally tally, Intake intake) {
    void add(long rows, long bytes, long cost, UnknownValues unknown) {
      tally.classify(key, rows, bytes, unknown);
      if (key.isOversized()) {
        tally.addOversized(rows, bytes, cost);
        key.discard();
        return;
      }
      batch.add(key.header(), key.first(), rows, bytes, cost);
      key.keep();
      flushIfFull();
    }

    /** Adds ordinary rows from one on, and returns the first that it left. */
    int addAll(KeyRun run, int from, UnknownValues unknown) {
      int waiting = batch.size;
      int next = key.keepAll(run, from, batch);
      unknown.count(batch, waiting, key.words(), tally);
      flushIfFull();
      return next;
    }

    void flushIfFull() {
      if (batch.size == Batch.SIZE) {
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
