package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.RowFunction;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.jspecify.annotations.Nullable;

/**
 * Gives a hot row its ticket, or its array of tickets. It takes the key's slot and a hash.
 *
 * <p>A task that runs again must put each row in the same cell, since other tasks may already have
 * read the first attempt. If the input keeps its order, rows are dealt in turn, which is even
 * however alike they are. Otherwise the lane comes from the hash and the task's partition.
 */
final class Router implements RowFunction {
  private static final long serialVersionUID = 1L;

  private final List<Route> routes;
  private final boolean dealsInTurn;
  private final boolean single;
  private transient @Nullable Dealer @Nullable [] dealers;

  Router(List<Route> routes, boolean dealsInTurn) {
    this.routes = List.copyOf(routes);
    this.dealsInTurn = dealsInTurn;
    this.single = routes.stream().allMatch(Route::isSingle);
  }

  /** Whether the result is one ticket, and not an array. */
  boolean isSingle() {
    return single;
  }

  /** The tickets as a value of {@link #resultType}. */
  Object value(List<Integer> tickets) {
    return single
        ? tickets.get(0)
        : UnsafeArrayData.fromPrimitiveArray(
            tickets.stream().mapToInt(Integer::intValue).toArray());
  }

  @Override
  public Object apply(UnsafeRow arguments) {
    if (dealers == null) {
      dealers = new Dealer[routes.size()];
    }
    int slot = arguments.getInt(0);
    Dealer dealer = dealers[slot];
    if (dealer != null) {
      return dealer.values[dealer.nextLane(arguments.getInt(1))];
    }
    Route route = routes.get(slot);
    dealer = new Dealer(route.lanes().stream().map(this::value).toArray());
    dealers[slot] = dealer;
    List<Integer> lane = route.lanes().get(dealer.nextLane(arguments.getInt(1)));
    return value(Stream.concat(lane.stream(), route.witnesses().stream()).toList());
  }

  /** One task's lanes for one key. */
  private final class Dealer {
    private final Object[] values;
    private final int partition = TaskContext.getPartitionId();
    private int turn;

    Dealer(Object[] values) {
      this.values = values;
      this.turn = Math.floorMod(Murmur3_x86_32.hashInt(partition, 0), values.length);
    }

    int nextLane(int hash) {
      if (!dealsInTurn) {
        return Math.floorMod(hash + partition, values.length);
      }
      turn = turn + 1 == values.length ? 0 : turn + 1;
      return turn;
    }
  }

  @Override
  public DataType resultType() {
    return single ? DataTypes.IntegerType : DataTypes.createArrayType(DataTypes.IntegerType, false);
  }

  @Override
  public boolean isPure() {
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Router router
        && dealsInTurn == router.dealsInTurn
        && routes.equals(router.routes);
  }

  @Override
  public int hashCode() {
    return routes.size();
  }

  @Override
  public String toString() {
    return dealsInTurn ? "hotkey_deal" : "hotkey_scatter";
  }
}
