package dev.hotkeys.internal.rewrite;

import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.RowFunction;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * Gives a row's key its position in a list of hot keys, or {@link #COLD}. It compares bytes, as
 * Spark's hash joins do, and its code and its time per row are the same for 1 key and for 10,000.
 */
final class KeySlots implements RowFunction {
  private static final long serialVersionUID = 1L;
  private static final Integer COLD = -1;

  /** Longer keys are hashed by their start, so that a huge key costs no more than a short one. */
  private static final int HASHED_BYTES = 256;

  private final UnsafeRow[] keys;
  private final long unmatchableParts;
  private final Integer unmatchableSlot;
  private final Integer[] table;

  /**
   * @param unmatchableParts a bit for each part of the key whose null can match nothing
   * @param unmatchableSlot the slot of all rows with such a null, or -1 if they are cold
   */
  KeySlots(List<TypedKey> keys, long unmatchableParts, int unmatchableSlot) {
    this.keys = keys.stream().map(TypedKey::bytes).toArray(UnsafeRow[]::new);
    this.unmatchableParts = unmatchableParts;
    this.unmatchableSlot = unmatchableSlot;
    // Sparse, so that nearly every cold row meets an empty entry and the branch is predicted.
    table = new Integer[Math.max(1024, Integer.highestOneBit(keys.size()) * 16)];
    for (int slot = 0; slot < this.keys.length; slot++) {
      int at = start(this.keys[slot]);
      while (table[at] != null) {
        at = (at + 1) & (table.length - 1);
      }
      table[at] = slot;
    }
  }

  /** For operators that treat null as a value like any other. */
  KeySlots(List<TypedKey> keys) {
    this(keys, 0, COLD);
  }

  Expression slotOf(List<Expression> key) {
    return Call.of(this, key.stream().map(KeyTypes::comparable).toList());
  }

  static Expression isHot(Expression slot) {
    return new GreaterThanOrEqual(slot, Expressions.literal(0));
  }

  @Override
  public Object apply(UnsafeRow key) {
    if ((Platform.getLong(key.getBaseObject(), key.getBaseOffset()) & unmatchableParts) != 0) {
      return unmatchableSlot;
    }
    for (int at = start(key); table[at] != null; at = (at + 1) & (table.length - 1)) {
      if (keys[table[at]].equals(key)) {
        return table[at];
      }
    }
    return COLD;
  }

  private int start(UnsafeRow key) {
    long hash = 0;
    int length = Math.min(key.getSizeInBytes(), HASHED_BYTES);
    for (int offset = 0; offset < length; offset += Long.BYTES) {
      long word = Platform.getLong(key.getBaseObject(), key.getBaseOffset() + offset);
      hash = (Long.rotateLeft(hash, 29) ^ word) * 0x9E3779B97F4A7C15L;
    }
    return (int) (hash >>> Long.numberOfLeadingZeros(table.length - 1L));
  }

  @Override
  public DataType resultType() {
    return DataTypes.IntegerType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeySlots slots
        && unmatchableParts == slots.unmatchableParts
        && unmatchableSlot.equals(slots.unmatchableSlot)
        && Arrays.equals(keys, slots.keys);
  }

  @Override
  public int hashCode() {
    return Objects.hash(keys.length, unmatchableParts, unmatchableSlot);
  }

  @Override
  public String toString() {
    return "hotkey_slot";
  }
}
