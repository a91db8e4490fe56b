package dev.hotkeys.diagnose;

import dev.hotkeys.diagnose.tree.Bottleneck;
import java.util.List;
import java.util.Optional;

/**
 * A verdict with its evidence.
 *
 * @param worst the partition that the evidence is about, or else the slowest
 */
record Finding(
    Verdict verdict,
    List<String> evidence,
    PartitionAttempts worst,
    Optional<Bottleneck> bottleneck) {

  /** Whether the cause is that one task has all rows of one key. */
  boolean isAboutAKey() {
    return verdict == Verdict.KEY_SKEW
        || (verdict == Verdict.OUTPUT_EXPLOSION
            && bottleneck.flatMap(Bottleneck::join).filter(join -> join.isShuffled()).isPresent());
  }
}
