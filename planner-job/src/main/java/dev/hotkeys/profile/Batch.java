package dev.hotkeys.profile;

import dev.hotkeys.internal.spark.KeyRun;

/**
 * Rows that wait for the sketch. A probe often misses the processor's caches, and only in a tight
 * loop over many rows do those waits overlap.
 */
final class Batch {
  static final int SIZE = 256;

  final long[] headers = new long[SIZE];

  /** Where each key starts among the words that come with the batch. */
  final int[] starts = new int[SIZE];

  final long[] rows = new long[SIZE];
  final long[] bytes = new long[SIZE];
  final long[] costs = new long[SIZE];
  int size;

  void add(long header, int start, long rowCount, long byteCount, long cost) {
    int row = size++;
    headers[row] = header;
    starts[row] = start;
    rows[row] = rowCount;
    bytes[row] = byteCount;
    costs[row] = cost;
  }

  /** Completes rows whose headers and starts are in place. A negative weight counts as zero. */
  void weigh(KeyRun run, int from, int to) {
    int shift = size - from;
    for (int row = from; row < to; row++) {
      rows[row + shift] = 1;
      bytes[row + shift] = Math.max(0, run.bytes()[row]);
      costs[row + shift] = Math.max(0, run.costs()[row]);
    }
    size += to - from;
  }
}
