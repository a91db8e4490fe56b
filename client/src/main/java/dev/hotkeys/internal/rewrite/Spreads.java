package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.rewrite.Spread.Method;
import dev.hotkeys.internal.spark.EquiJoin;
import dev.hotkeys.internal.spark.Side;
import dev.hotkeys.schema.Policy.Caps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Turns what the plans ask for into a {@link Spread} for each key that is exact for the join. */
final class Spreads {
  /** Bounds the routing table that travels with each task, whatever a plan asks for. */
  private static final int MAX_CELLS = 1 << 17;

  private Spreads() {}

  /** What the plans ask for, merged. All keys with an unmatchable null become one entry. */
  static List<Spread> wanted(EquiJoin join, List<Skew> skews) {
    long unmatchable = unmatchableParts(join);
    Map<Optional<UnsafeRow>, Spread> merged = new LinkedHashMap<>();
    for (Skew skew : skews) {
      for (TypedKey key : TypedKey.of(skew.plan(), join.keys(skew.side()))) {
        boolean isNull = false;
        for (int part = 0; part < key.values().size(); part++) {
          isNull |= key.bytes().isNullAt(part) && ((unmatchable >>> part) & 1) != 0;
        }
        int partner = Math.max(1, Math.min(key.planned().partnerSalts(), key.salts()));
        int own = key.salts() / partner;
        Side side = skew.side();
        merged.merge(
            isNull ? Optional.empty() : Optional.of(key.bytes()),
            isNull
                ? new Spread(key, key.salts(), 1, Method.SCATTER)
                : new Spread(key, side.pick(own, partner), side.pick(partner, own), Method.SALT),
            (first, second) ->
                new Spread(
                    first.key(),
                    Math.max(first.left(), second.left()),
                    Math.max(first.right(), second.right()),
                    first.method()));
      }
    }
    return List.copyOf(merged.values());
  }

  /** A bit for each part of the key that is compared with {@code =}. */
  static long unmatchableParts(EquiJoin join) {
    long parts = 0;
    for (int part = 0; part < join.equalities().size(); part++) {
      parts |= join.equalities().get(part).nullSafe() ? 0 : 1L << part;
    }
    return parts;
  }

  /** The spreads that are exact for this join and of some use, within the limits. */
  static List<Spread> legal(EquiJoin join, List<Spread> wanted) {
    Optional<Side> recounted = SecondPass.sideFor(join, wanted);
    List<Spread> legal = new ArrayList<>();
    for (Spread spread : wanted) {
      Spread exact = exact(join, spread, recounted);
      while (exact.cells() > Caps.MAX_SALTS) {
        exact = exact.halved();
      }
      if (exact.cells() > 1 || exact.method() == Method.THIN) {
        legal.add(exact);
      }
    }
    while (legal.stream().mapToLong(Spread::cells).sum() > MAX_CELLS) {
      legal.replaceAll(Spread::halved);
    }
    return legal;
  }

  private static Spread exact(EquiJoin join, Spread spread, Optional<Side> recounted) {
    TypedKey key = spread.key();
    if (spread.method() == Method.SCATTER) {
      // Spark filters null keys out of inner and semi joins before they are shuffled.
      return join.isInner() || join.isSemi() ? new Spread(key, 1, 1, Method.SCATTER) : spread;
    }
    if (join.onlyTestsRight() && !join.matchesOnMoreThanKey(Side.RIGHT)) {
      return new Spread(key, spread.left(), 1, Method.THIN);
    }
    if (recounted.isPresent() && spread.lanes(recounted.get().other()) > 1) {
      Side copied = recounted.get();
      int lanes = spread.lanes(copied.other());
      return new Spread(key, copied.pick(1, lanes), copied.pick(lanes, 1), Method.RECOUNT);
    }
    return new Spread(
        key,
        maySplit(join, Side.LEFT) ? spread.left() : 1,
        maySplit(join, Side.RIGHT) ? spread.right() : 1,
        Method.SALT);
  }

  /** Whether one pass is exact: the other side can be copied, or a witness can stand in. */
  static boolean maySplit(EquiJoin join, Side side) {
    return join.mayCopy(side.other()) || !join.matchesOnMoreThanKey(side);
  }

  static List<String> describe(List<Spread> spreads) {
    Map<String, List<String>> labels =
        spreads.stream()
            .collect(
                Collectors.groupingBy(
                    Spread::strategy,
                    LinkedHashMap::new,
                    Collectors.mapping(Spread::label, Collectors.toList())));
    return labels.entrySet().stream()
        .map(group -> TypedKey.some(group.getValue()) + ": " + group.getKey())
        .toList();
  }

  /** Gives each key the position of its spread. */
  static KeySlots slots(EquiJoin join, List<Spread> spreads) {
    return new KeySlots(
        spreads.stream().map(Spread::key).toList(),
        unmatchableParts(join),
        spreads.stream().map(Spread::method).toList().indexOf(Method.SCATTER));
  }
}
