package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Side;
import dev.hotkeys.schema.PlanVersion;
import java.util.List;

/**
 * A plan's claim about one input of an operator. Nothing may rely on its being true.
 *
 * @param positions for each part of the plan's key, its position among the operator's keys
 */
public record Skew(PlanVersion version, Side side, List<Integer> positions) {}
