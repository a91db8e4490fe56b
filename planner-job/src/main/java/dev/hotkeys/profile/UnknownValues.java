package dev.hotkeys.profile;

import dev.hotkeys.catalyst.KeyTypes;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/** Tells whether any part of a key is a configured unknown value. */
final class UnknownValues implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Value[] values;

  /** One value for one field: its slot, and its bytes if they lie outside the slot. */
  private static final class Value implements Serializable {
    private static final long serialVersionUID = 1L;

    private final int slotIndex;
    private final long slotMask;
    private final long slot;
    private final long[] bytes;

    Value(int part, Literal value) {
      UnsafeRow row = KeyLayout.evaluate(List.of(KeyTypes.comparable(value)));
      boolean inSlot = UnsafeRow.isFixedLength(value.dataType());
      slotIndex = 1 + KeyLayout.WEIGHTS + part;
      slotMask = inSlot ? -1L : 0xFFFF_FFFFL; // The other half is where the bytes start.
      slot = KeyLayout.word(row, 1) & slotMask;
      int words = inSlot ? 0 : ((int) slot + 7) / Long.BYTES;
      bytes = IntStream.range(0, words).mapToLong(i -> KeyLayout.word(row, 2 + i)).toArray();
    }

    boolean isIn(UnsafeRow row) {
      long actual = KeyLayout.word(row, slotIndex);
      if ((actual & slotMask) != slot) {
        return false;
      }
      int start = (int) (actual >>> 35);
      for (int i = 0; i < bytes.length; i++) {
        if (KeyLayout.word(row, start + i) != bytes[i]) {
          return false;
        }
      }
      return true;
    }
  }

  UnknownValues(List<String> texts, List<DataType> types) {
    values =
        IntStream.range(0, types.size())
            .boxed()
            .flatMap(
                part -> as(types.get(part), texts).stream().map(value -> new Value(part, value)))
            .toArray(Value[]::new);
  }

  /** Those of the texts that are values of the type. No key of that type can equal the others. */
  static List<Literal> as(DataType type, List<String> texts) {
    return texts.stream().flatMap(text -> KeyTypes.fromText(text, type).stream()).toList();
  }

  /** The row, in the form of {@link KeyLayout}, must have no null part. */
  boolean areIn(UnsafeRow row) {
    for (Value value : values) {
      if (value.isIn(row)) {
        return true;
      }
    }
    return false;
  }
}
