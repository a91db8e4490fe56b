package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Side;
import java.util.Set;
import org.apache.spark.sql.internal.SQLConf;

/**
 * What the algebra asks of a join's shuffles and tasks.
 *
 * @param streamed the side that a hash join would not hold in memory
 * @param taskBytes partitions are not merged beyond this size
 * @param minPartitions the most salts that one key has
 * @param ordered the sides whose tasks put out their rows in the same order when they run again
 * @param underUnion whether the rewrite puts a union between the join and what reads it
 * @param ownShuffles whether it would not do to leave the shuffles to adaptive execution
 */
public record JoinLayout(
    Side streamed,
    long taskBytes,
    int minPartitions,
    Set<Side> ordered,
    boolean underUnion,
    boolean ownShuffles) {
  /** The user's number of partitions, unless one key has more salts. */
  public int wantedPartitions() {
    return Math.max(minPartitions, SQLConf.get().numShufflePartitions());
  }
}
