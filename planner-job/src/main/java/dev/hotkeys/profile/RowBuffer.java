package dev.hotkeys.profile;

/**
 * Rows that wait for the sketch. A probe often misses the processor's caches, and only in a tight
 * loop over many rows do those waits overlap.
 */
final class RowBuffer {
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
}
