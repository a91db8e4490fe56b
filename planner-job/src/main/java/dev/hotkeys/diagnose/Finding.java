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

  /** Whether one key's rows in one task are the trouble. */
  boolean isAboutAKey() {
    return verdict == Verdict.KEY_SKEW
        || (verdict == Verdict.OUTPUT_EXPLOSION
            && bottleneck.flatMap(Bottleneck::join).filter(join -> join.isShuffled()).isPresent());
  }
}
