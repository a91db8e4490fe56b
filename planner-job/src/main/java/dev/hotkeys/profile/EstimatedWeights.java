package dev.hotkeys.profile;

import static dev.hotkeys.profile.KeySketch.ROWS;
import static dev.hotkeys.profile.KeySketch.WEIGHTS;

import dev.hotkeys.decide.Bounds;
import dev.hotkeys.schema.Input;
import dev.hotkeys.schema.Load;
import dev.hotkeys.schema.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The weights of a whole input, as a sample of it suggests them. */
final class EstimatedWeights implements InputWeights {
  private final InputSample draw;
  private final List<KeyCounts> groups;
  private final KeyCounts tally;
  private final Totals totals;

  /** The weights of the mean row. */
  private final double[] mean;

  /** From the state of each group's tally. */
  EstimatedWeights(InputSample draw, List<long[]> states) {
    this.draw = draw;
    groups = states.stream().map(KeyCounts::new).toList();
    tally = KeyCounts.merge(states);
    totals = tally.totals(draw::scale);
    double rows = (double) Math.max(1, totals.totalRows());
    mean =
        new double[] {1, (double) totals.totalBytes() / rows, (double) totals.totalCost() / rows};
  }

  /** False where a filter leaves rows in so few units that the sample says little about them. */
  boolean mostGroupsHaveRows() {
    return 2 * groups.stream().filter(KeyCounts::isEmpty).count() < groups.size();
  }

  @Override
  public KeyCounts tally() {
    return tally;
  }

  @Override
  public Totals totals() {
    return totals;
  }

  @Override
  public List<Bounds> bounds(StoredKey key) {
    long[][] byGroup = new long[WEIGHTS][groups.size()];
    for (int group = 0; group < groups.size(); group++) {
      List<Bounds> own = groups.get(group).sketch().bounds(key);
      for (int weight = 0; weight < WEIGHTS; weight++) {
        byGroup[weight][group] = own.get(weight).min();
      }
    }
    List<Bounds> seen = tally.sketch().bounds(key);
    double rows = (double) seen.get(ROWS).min();
    List<Bounds> bounds = new ArrayList<>();
    for (int weight = 0; weight < WEIGHTS; weight++) {
      double perRow = rows == 0 ? mean[weight] : (double) seen.get(weight).min() / rows;
      bounds.add(draw.estimate(seen.get(weight), byGroup[weight], perRow));
    }
    return bounds;
  }

  /** For a key of ordinary rows that are spread evenly. */
  @Override
  public long floor(int weight) {
    Bounds seen = new Bounds(0, tally.sketch().floor(weight));
    return draw.estimate(seen, new long[groups.size()], mean[weight]).max();
  }

  @Override
  public Optional<Input.Sample> sample() {
    return Optional.of(new Input.Sample(draw.fraction(), InputSample.CONFIDENCE));
  }

  @Override
  public Optional<Load> unseen() {
    return Optional.of(
        new Load(
            unseen(totals.totalRows()), unseen(totals.totalBytes()), unseen(totals.totalCost())));
  }

  private long unseen(long total) {
    return (long) Math.ceil(draw.unseenShare() * (double) total);
  }
}
