package dev.hotkeys.profile;

import dev.hotkeys.decide.Bounds;
import java.util.Arrays;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.math3.distribution.TDistribution;

/**
 * A random sample of an input's units, dealt into groups, and what can be inferred from it.
 *
 * <p>A weight is scaled up by the size of the input over the size of the sample. Its variance comes
 * from how far the groups disagree, and is at least that of rows that fall at random. The bounds
 * are a score interval with Student's t, where the variance grows with the weight: for a key that
 * only one group has seen, they reach about ten times the estimate.
 */
final class InputSample {
  static final double CONFIDENCE = 0.99;

  /** Fewer say too little about how much units differ. */
  static final int MIN_UNITS = 8;

  /** The driver receives a tally for each. */
  private static final int MAX_GROUPS = 16;

  private final int[] units;
  private final int tasks;

  /** Each group's part of the sample's size. */
  private final double[] shares;

  private final double fraction;
  private final double quantile;

  private InputSample(int[] units, long[] sizes, int leastTasks) {
    this.units = units;
    int groups = Math.min(MAX_GROUPS, units.length);
    tasks = Math.min(units.length, (leastTasks + groups - 1) / groups * groups);
    double read = (double) Arrays.stream(units).mapToLong(unit -> sizes[unit]).sum();
    shares = new double[groups];
    for (int i = 0; i < units.length; i++) {
      shares[i % tasks % groups] += (double) sizes[units[i]] / read;
    }
    fraction = read / (double) Arrays.stream(sizes).sum();
    quantile = new TDistribution(groups - 1).inverseCumulativeProbability((1 + CONFIDENCE) / 2);
  }

  /**
   * Draws until it has {@link #MIN_UNITS} and the share of the total size. Empty if that takes all.
   *
   * @param tasksFor the fewest tasks that should read a number of units
   */
  static Optional<InputSample> of(
      long[] sizes, double share, long seed, IntUnaryOperator tasksFor) {
    int[] order = IntStream.range(0, sizes.length).filter(unit -> sizes[unit] > 0).toArray();
    // Random's first numbers are alike for neighbouring seeds.
    ArrayUtils.shuffle(order, new Random(new SplittableRandom(seed).nextLong()));
    long missing = Math.round(share * (double) Arrays.stream(sizes).sum());
    int count = 0;
    while (count < order.length && (count < MIN_UNITS || missing > 0)) {
      missing -= sizes[order[count++]];
    }
    return count == order.length
        ? Optional.empty()
        : Optional.of(
            new InputSample(Arrays.copyOf(order, count), sizes, tasksFor.applyAsInt(count)));
  }

  /** Task {@code t} reads every {@link #tasks}-th of them, for the group {@code t % groups}. */
  int[] units() {
    return units.clone();
  }

  int tasks() {
    return tasks;
  }

  int groups() {
    return shares.length;
  }

  double fraction() {
    return fraction;
  }

  long scale(long seen) {
    return Math.round((double) seen / fraction);
  }

  /** The largest share of the input that the sample could miss altogether, with its confidence. */
  double unseenShare() {
    return Math.min(1 - fraction, 1 - Math.pow(1 - CONFIDENCE, 1.0 / units.length));
  }

  /**
   * A weight in the whole input.
   *
   * @param seen its bounds in the sample
   * @param byGroup its lower bound in each group
   * @param perRow about how much of it one row brings
   */
  Bounds estimate(Bounds seen, long[] byGroup, double perRow) {
    double sum = 0;
    for (long weight : byGroup) {
      sum += (double) weight;
    }
    double squares = 0;
    for (int group = 0; group < byGroup.length; group++) {
      double residual = (double) byGroup[group] - sum * shares[group];
      squares += residual * residual / (1 - shares[group]);
    }
    // The variance of the sample's weight, for each unit of that weight.
    double dispersion = (1 - fraction) * Math.max(perRow, sum == 0 ? 0 : squares / sum);
    double reach = quantile * quantile * dispersion / 2;
    double least = (double) seen.min();
    double most = (double) seen.max();
    double lower = least + reach - Math.sqrt(reach * (reach + 2 * least));
    double upper = most + reach + Math.sqrt(reach * (reach + 2 * most));
    long estimate = scale(seen.min());
    return new Bounds(
        Math.min(estimate, Math.max(seen.min(), (long) (lower / fraction))),
        estimate,
        (long) Math.ceil(upper / fraction));
  }
}
