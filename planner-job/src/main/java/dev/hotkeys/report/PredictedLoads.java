package dev.hotkeys.report;

import dev.hotkeys.HotKey;
import dev.hotkeys.alert.DaySummary;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.Totals;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * A model of one measure over a shuffle's partitions, not a measurement. The keys that a version
 * does not list spread evenly. The listed ones go to the partitions in turn: whole without the
 * plan, and as one share for each salt with it. Adaptive execution and hash collisions are left
 * out.
 *
 * @param plain each partition's load without the plan, heaviest first
 * @param planned the same with it
 */
public record PredictedLoads(String measure, long target, List<Long> plain, List<Long> planned) {

  public static List<PredictedLoads> of(PlanVersion version, int partitions) {
    Totals totals = version.totals();
    long otherRows = totals.totalRows() - sum(version, HotKey::rows);
    long otherBytes = totals.totalBytes() - sum(version, HotKey::bytes);
    // The total cost is from before the partner multiplies it, so the keys' cannot be taken off.
    double otherCost =
        (double) totals.totalCost() * DaySummary.share(otherRows, totals.totalRows());
    // Each share of a key's own rows is copied to every share of its partner's.
    ToDoubleFunction<HotKey> ownShares = key -> (double) key.salts() / key.partnerSalts();
    var model = new Partitioning(version.keys(), partitions);
    var target = version.policy().taskTarget();
    return List.of(
        model.predict("rows", target.rows(), (double) otherRows, HotKey::rows, ownShares),
        model.predict("bytes", target.bytes(), (double) otherBytes, HotKey::bytes, ownShares),
        model.predict("cost", target.cost(), otherCost, HotKey::cost, HotKey::salts));
  }

  private static long sum(PlanVersion version, ToLongFunction<HotKey> weight) {
    return version.keys().stream().mapToLong(weight).sum();
  }

  private record Partitioning(List<HotKey> keys, int partitions) {
    PredictedLoads predict(
        String measure,
        long target,
        double others,
        ToLongFunction<HotKey> weight,
        ToDoubleFunction<HotKey> shares) {
      double[] plain = new double[partitions];
      Arrays.fill(plain, Math.max(0, others) / partitions);
      double[] planned = plain.clone();
      int nextWhole = 0;
      int nextShare = 0;
      for (HotKey key : keys) {
        double load = (double) weight.applyAsLong(key);
        double share = load / shares.applyAsDouble(key);
        plain[nextWhole++ % partitions] += load;
        for (int salt = 0; salt < key.salts(); salt++) {
          planned[nextShare++ % partitions] += share;
        }
      }
      return new PredictedLoads(measure, target, heaviestFirst(plain), heaviestFirst(planned));
    }

    private static List<Long> heaviestFirst(double[] loads) {
      return Arrays.stream(loads)
          .mapToLong(load -> -Math.round(load))
          .sorted()
          .mapToObj(load -> -load)
          .toList();
    }
  }
}
