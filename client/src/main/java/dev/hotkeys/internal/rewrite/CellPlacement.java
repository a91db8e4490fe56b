package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;

/**
 * Numbers the cells so that they hash to different partitions. Numbered 1 to 32, two of a key's 32
 * cells would nearly always share one of 200 partitions, and double the longest task. The
 * partitions are evenly spaced, so that merging each with its neighbours gives even tasks.
 */
final class CellPlacement {
  private static final int HASH_BUDGET = 200_000;

  private final EquiJoin join;
  private final int[] cellsInPartition;
  private final int allCells;
  private final int tries;
  private int placed;

  CellPlacement(EquiJoin join, List<Spread> spreads, int partitions) {
    this.join = join;
    this.cellsInPartition = new int[partitions];
    this.allCells = spreads.stream().mapToInt(Spread::cells).sum();
    this.tries = Math.max(1, Math.min(16 * partitions, HASH_BUDGET / Math.max(1, allCells)));
  }

  /** Distinct positive numbers, one for each cell. */
  int[] place(Spread spread) {
    IntUnaryOperator partitionOf = partitioner(spread.key());
    int[] cells = new int[spread.cells()];
    int candidate = 0;
    for (int i = 0; i < cells.length; i++) {
      int fairShare = placed++ / cellsInPartition.length;
      int partition = partitionOf.applyAsInt(++candidate);
      for (int tried = 1; tried < tries; tried++) {
        if (cellsInPartition[partition] <= fairShare
            && (isSpaced(partition) || tried > tries / 2)) {
          break;
        }
        partition = partitionOf.applyAsInt(++candidate);
      }
      cellsInPartition[partition]++;
      cells[i] = candidate;
    }
    return cells;
  }

  private boolean isSpaced(int partition) {
    return (long) partition * allCells % cellsInPartition.length < allCells;
  }

  /** Spark's own partitioning, with the key filled in. Any numbers do if the join has more keys. */
  private IntUnaryOperator partitioner(TypedKey key) {
    List<Expression> parts = join.keys(Side.LEFT);
    List<Expression> hashed = new ArrayList<>();
    for (Expression shuffleKey : EquiJoin.shuffleKeys(join.node(), Side.LEFT)) {
      hashed.add(
          shuffleKey.transformDown(
              Scala.rule(
                  part -> parts.contains(part) ? key.values().get(parts.indexOf(part)) : part)));
    }
    if (join.equalities().size() < EquiJoin.of(join.node()).equalities().size()
        || !hashed.stream().allMatch(part -> part.references().isEmpty() && Inputs.isPlain(part))) {
      return cell -> cell % cellsInPartition.length;
    }
    hashed.add(new BoundReference(0, DataTypes.IntegerType, false));
    Expression partition = Plans.partitionOf(hashed, cellsInPartition.length);
    return cell -> (Integer) partition.eval(new GenericInternalRow(new Object[] {cell}));
  }
}
