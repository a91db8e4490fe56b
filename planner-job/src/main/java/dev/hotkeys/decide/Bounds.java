package dev.hotkeys.decide;

/** A weight that is certain to lie between two values, both included. */
public record Bounds(long min, long max) {
  public static final Bounds ZERO = new Bounds(0, 0);

  /** The product, which stops at the largest {@code long}. */
  public Bounds times(Bounds other) {
    return new Bounds(times(min, other.min), times(max, other.max));
  }

  public Bounds atLeast(long least) {
    return new Bounds(Math.max(min, least), Math.max(max, least));
  }

  static long times(long left, long right) {
    return right != 0 && left > Long.MAX_VALUE / right ? Long.MAX_VALUE : left * right;
  }
}
