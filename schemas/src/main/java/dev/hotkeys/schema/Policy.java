package dev.hotkeys.schema;

/**
 * The settings that a version was decided with.
 *
 * @param thresholds reaching any one of them makes a key hot
 * @param taskTarget what one task should carry
 * @param maxAgeDays how long readers may go on using the version
 */
public record Policy(Load thresholds, Load taskTarget, Caps caps, int maxAgeDays) {

  /** Upper limits on hot keys, on the salts of one key, and on the bytes copied for all keys. */
  public record Caps(int keys, int salts, long replicatedBytes) {
    /** The most hot keys that a plan may hold. */
    public static final int MAX_KEYS = 10_000;

    /** The most salts that a key may get. */
    public static final int MAX_SALTS = 4096;
  }
}
