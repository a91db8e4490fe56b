package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Side;

/**
 * What a salted join does with one key. Its tasks form a grid: the left rows are dealt over {@code
 * left} lanes, the right rows over {@code right} lanes, and each left lane meets each right lane in
 * one cell. So splitting one side copies the other.
 */
record Spread(TypedKey key, int left, int right, Method method) {

  enum Method {
    /** A grid, often of one row or one column. */
    SALT,
    /** The key is null and matches nothing, so each row takes one of {@code left} cells. */
    SCATTER,
    /** Only the right side's having the key matters, so each of its tasks sends one row. */
    THIN,
    /** A grid whose copied rows cannot tell whether they matched; see {@link SecondPass}. */
    RECOUNT
  }

  int lanes(Side side) {
    return side.pick(left, right);
  }

  int cells() {
    return left * right;
  }

  /** The same with about half as many cells. */
  Spread halved() {
    return left >= right
        ? new Spread(key, Math.max(1, left / 2), right, method)
        : new Spread(key, left, right / 2, method);
  }

  /** The strategy and its reason, the same for all keys that are treated alike. */
  String strategy() {
    return switch (method) {
      case SCATTER -> "spread with no copies, because null matches nothing";
      case THIN -> "one right row a task kept, because only its presence matters";
      case RECOUNT ->
          "salted, and matched in a second pass, because the condition reads more than the key";
      case SALT -> {
        if (left > 1 && right > 1) {
          yield "salted on a grid, because both sides are heavy";
        }
        Side heavy = left > 1 ? Side.LEFT : Side.RIGHT;
        yield "salted on the " + heavy + " and copied on the " + heavy.other();
      }
    };
  }

  String label() {
    return key.label() + " x" + (left > 1 && right > 1 ? left + "x" + right : cells());
  }
}
