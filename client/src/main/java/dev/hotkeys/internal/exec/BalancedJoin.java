package dev.hotkeys.internal.exec;

import dev.hotkeys.internal.rewrite.JoinLayout;
import dev.hotkeys.internal.spark.Side;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * Tags a shuffled join whose tasks we lay out ourselves, once both shuffles are written. Its
 * shuffles have an explicit size, which keeps adaptive execution from merging the salted partitions
 * again; {@link BalancedJoinStrategy} then does the merging and splitting that is still wanted.
 *
 * @param userHint the join's hint before adaptive execution added any of its own
 */
record BalancedJoin(
    JoinLayout layout,
    JoinHint userHint,
    Map<Side, PartitionCounter> counters,
    TaskMemory memory,
    long hashBuildBytes) {
  static final TreeNodeTag<BalancedJoin> TAG = new TreeNodeTag<>("hot_keys.balanced");

  PartitionCounter counts(Side side) {
    return Objects.requireNonNull(counters.get(side)).value();
  }

  /** The side that the user asked to have in a hash table, if any. A merge hint goes before it. */
  Optional<Side> hintedBuild() {
    return hinted(SHUFFLE_MERGE$.MODULE$).isPresent()
        ? Optional.empty()
        : hinted(SHUFFLE_HASH$.MODULE$);
  }

  Optional<Side> hinted(JoinStrategyHint strategy) {
    return Stream.of(Side.RIGHT, Side.LEFT)
        .filter(side -> side.strategy(userHint).filter(strategy::equals).isPresent())
        .findFirst();
  }
}
