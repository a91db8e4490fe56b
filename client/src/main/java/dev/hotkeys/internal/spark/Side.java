package dev.hotkeys.internal.spark;

import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;

/** A side of a join, so that what holds for both is written once. */
public enum Side {
  LEFT,
  RIGHT;

  public Side other() {
    return pick(RIGHT, LEFT);
  }

  public <T> T pick(T left, T right) {
    return this == LEFT ? left : right;
  }

  public LogicalPlan of(Join join) {
    return pick(join.left(), join.right());
  }

  /** The strategy that is hinted on this side. */
  public Optional<JoinStrategyHint> strategy(JoinHint hint) {
    return Scala.optional(pick(hint.leftHint(), hint.rightHint()))
        .flatMap(info -> Scala.optional(info.strategy()));
  }

  /** A hint of {@code strategy} on this side alone. */
  public JoinHint hint(JoinStrategyHint strategy) {
    Option<HintInfo> hinted = Option.apply(new HintInfo(Option.apply(strategy)));
    Option<HintInfo> none = Option.empty();
    return new JoinHint(pick(hinted, none), pick(none, hinted));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
