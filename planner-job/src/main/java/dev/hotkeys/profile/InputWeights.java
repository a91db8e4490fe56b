package dev.hotkeys.profile;

import dev.hotkeys.decide.Bounds;
import dev.hotkeys.schema.Input;
import dev.hotkeys.schema.Load;
import dev.hotkeys.schema.Totals;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/** What the rows that were read say about the whole input. */
sealed interface InputWeights permits InputWeights.Counted, EstimatedWeights {
  /** Of the rows that were read. */
  KeyCounts tally();

  Totals totals();

  /** Any key's rows, bytes and cost. */
  List<Bounds> bounds(StoredKey key);

  /** The upper bound of a key that is not tracked. */
  long floor(int weight);

  Optional<Input.Sample> sample();

  /** The load of a key that may lie wholly in what was not read. */
  Optional<Load> unseen();

  /** Every row was read. */
  record Counted(KeyCounts tally) implements InputWeights {
    @Override
    public Totals totals() {
      return tally.totals(LongUnaryOperator.identity());
    }

    @Override
    public List<Bounds> bounds(StoredKey key) {
      return tally.sketch().bounds(key);
    }

    @Override
    public long floor(int weight) {
      return tally.sketch().floor(weight);
    }

    @Override
    public Optional<Input.Sample> sample() {
      return Optional.empty();
    }

    @Override
    public Optional<Load> unseen() {
      return Optional.empty();
    }
  }
}
