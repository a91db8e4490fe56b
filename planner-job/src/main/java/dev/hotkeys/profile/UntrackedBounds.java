package dev.hotkeys.profile;

/** Answers for the keys that have no entry in a sketch. */
interface UntrackedBounds {
  /** The most that an untracked key with this header can weigh. */
  long bound(long header, int weight);

  /** Answers from now on for a key that loses its entry, and weighs no more than the floor. */
  default void cover(long header, int weight, long upper) {}
}
