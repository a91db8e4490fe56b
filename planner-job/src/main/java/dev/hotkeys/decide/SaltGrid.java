package dev.hotkeys.decide;

import dev.hotkeys.schema.Load;
import dev.hotkeys.schema.Policy.Caps;

/**
 * The tasks of one hot key. Its own rows are split {@code own} ways and its partner's rows {@code
 * partner} ways, and one task joins each pair of shares. So each side is copied once for every
 * further share of the other.
 */
record SaltGrid(int own, int partner) {
  static final SaltGrid UNSPLIT = new SaltGrid(1, 1);

  /** Salts fill unevenly, and the job's data may have grown since it was profiled. */
  private static final double HEADROOM = 1.2;

  /** More than any cap allows, so that a cap is seen to bite. */
  private static final int MAX_SHARES = 2 * Caps.MAX_SALTS;

  /** The grid that brings each task of a hot key under the target. It has at least two tasks. */
  static SaltGrid needed(KeyProfile key, Load target, boolean heavyPartner) {
    int own = Math.max(shares(key, Measure.ROWS, target), shares(key, Measure.BYTES, target));
    int partner = 1;
    if (heavyPartner) {
      int byRows = shares(key, Measure.PARTNER_ROWS, target);
      partner = Math.max(2, Math.max(byRows, shares(key, Measure.PARTNER_BYTES, target)));
    }
    int tasks = Math.max(2, shares(key, Measure.COST, target));
    while (own * partner < tasks) {
      boolean outOfRows = 2L * own > key.rows().max();
      if (outOfRows && 2L * partner <= key.partnerRows().max()) {
        partner *= 2;
      } else {
        own *= 2;
      }
    }
    return new SaltGrid(own, partner);
  }

  int salts() {
    return own * partner;
  }

  SaltGrid limitedTo(int salts) {
    if (salts() <= salts) {
      return this;
    }
    if (own == 1 || partner == 1) {
      return new SaltGrid(Math.min(own, salts), Math.min(partner, salts));
    }
    return (own > partner ? new SaltGrid(own / 2, partner) : new SaltGrid(own, partner / 2))
        .limitedTo(salts);
  }

  long replicatedBytes(KeyProfile key) {
    long sum = partnerCopies(key) + ownCopies(key);
    return sum < 0 ? Long.MAX_VALUE : sum;
  }

  /** Half as many shares on the side whose split causes more copying. */
  SaltGrid cheaper(KeyProfile key) {
    return partnerCopies(key) >= ownCopies(key)
        ? new SaltGrid(own / 2, partner)
        : new SaltGrid(own, partner / 2);
  }

  private long partnerCopies(KeyProfile key) {
    return Bounds.times(own - 1, key.partnerBytes().max());
  }

  private long ownCopies(KeyProfile key) {
    return Bounds.times(partner - 1, key.bytes().max());
  }

  private static int shares(KeyProfile key, Measure measure, Load target) {
    double needed = HEADROOM * (double) measure.of(key).max() / (double) measure.of(target);
    int shares = 1;
    while (shares < needed && shares < MAX_SHARES) {
      shares *= 2;
    }
    return shares;
  }
}
