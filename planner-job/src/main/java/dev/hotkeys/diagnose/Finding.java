package dev.hotkeys.diagnose;

import dev.hotkeys.diagnose.plan.Focus;
import java.util.List;
import java.util.Optional;

/**
 * A verdict with its evidence.
 *
 * @param worst the partition that the evidence is about, or else the slowest
 */
record Finding(Verdict verdict, List<String> evidence, Load worst, Optional<Focus> focus) {

  /** Whether one key's rows in one task are the trouble. */
  boolean isAboutAKey() {
    return verdict == Verdict.KEY_SKEW
        || (verdict == Verdict.OUTPUT_EXPLOSION
            && focus.flatMap(Focus::join).filter(join -> join.isShuffled()).isPresent());
  }
}
