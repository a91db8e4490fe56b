package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.rewrite.Spread.Method;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Side;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where one side sends the rows of one hot key. A ticket is a cell's number and two flags.
 *
 * <p>An outer join must put out a copied row that matches nothing once, not once for each copy. So
 * every copy but the first is {@link #SPARE}, and is dropped if it matches nothing. The first copy
 * must then find a match whenever the other side has the key at all, even if its own cell happened
 * to get no row. So each task of the other side sends a {@link #WITNESS} there with its first row
 * of the key, and pairs with a witness are dropped.
 *
 * @param lanes a row takes all the tickets of one lane
 * @param witnesses the tickets that a task's first row takes as well
 */
record Route(List<List<Integer>> lanes, List<Integer> witnesses) implements Serializable {
  static final int SPARE = 1;
  static final int WITNESS = 2;
  static final int FLAG_BITS = 2;

  private static final Route NOWHERE = new Route(List.of(List.of()), List.of());

  /** {@code cells} holds the grid, left lane after left lane. */
  static Route of(EquiJoin join, Side side, Spread spread, int[] cells) {
    if (spread.method() == Method.SCATTER) {
      return new Route(
          IntStream.of(cells).mapToObj(cell -> List.of(cell << FLAG_BITS)).toList(), List.of());
    }
    boolean recounted = spread.method() == Method.RECOUNT;
    if (recounted && join.onlyTestsRight()) {
      return NOWHERE;
    }
    List<Integer> witnesses = tickets(side, spread, cells, 0, WITNESS, WITNESS);
    if (spread.method() == Method.THIN && side == Side.RIGHT) {
      return new Route(NOWHERE.lanes(), witnesses);
    }
    int later = join.padsUnmatched(side) ? SPARE : 0;
    int first = recounted && spread.lanes(side.other()) > 1 ? later : 0;
    boolean witnessed = !recounted && join.padsUnmatched(side.other()) && spread.lanes(side) > 1;
    return new Route(
        IntStream.range(0, spread.lanes(side))
            .mapToObj(lane -> tickets(side, spread, cells, lane, first, later))
            .toList(),
        witnessed ? witnesses : List.of());
  }

  /** A ticket to each cell of a lane, with flags for the first of them and for the later ones. */
  static List<Integer> tickets(
      Side side, Spread spread, int[] cells, int lane, int first, int later) {
    return IntStream.range(0, spread.lanes(side.other()))
        .mapToObj(
            across -> {
              int index = side.pick(lane, across) * spread.right() + side.pick(across, lane);
              return cells[index] << FLAG_BITS | (across == 0 ? first : later);
            })
        .toList();
  }

  /** Whether every row takes exactly one ticket. */
  boolean isSingle() {
    return witnesses.isEmpty() && lanes.stream().allMatch(lane -> lane.size() == 1);
  }

  boolean hasSpares() {
    return lanes.get(0).stream().anyMatch(ticket -> (ticket & SPARE) != 0);
  }
}
