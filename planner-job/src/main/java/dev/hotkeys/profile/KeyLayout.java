package dev.hotkeys.profile;

import dev.hotkeys.catalyst.Expressions;
import dev.hotkeys.catalyst.KeyTypes;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * How a key travels: from generated code as a row, and in the sketch as words.
 *
 * <p>The row has the three weights, each part in its comparable form, and then the <em>spelling
 * </em> of each collated part, whose comparable form cannot be read back. The words are the row's
 * own, without the weights and with the spellings moved to the end: null bits, the parts' slots,
 * their variable bytes; then, outside the key's identity, the spellings' slots and bytes.
 */
final class KeyLayout implements Serializable {
  /** A key whose strings and binary parts take more than this is not tracked. */
  static final int MAX_KEY_BYTES = 4096;

  static final int WEIGHTS = 3;

  private static final long serialVersionUID = 1L;

  private final List<DataType> types;
  private final int parts;
  private final int spellings;

  /** The index of the row's first word of variable bytes. Its null bits fit in one word. */
  private final int variable;

  KeyLayout(List<DataType> types) {
    this.types = new ArrayList<>(types);
    parts = types.size();
    spellings = (int) types.stream().filter(KeyTypes::isCollated).count();
    variable = 1 + WEIGHTS + parts + spellings;
  }

  List<DataType> types() {
    return types;
  }

  /** The fields of the row. */
  List<Expression> fields(List<Expression> weights, List<? extends Expression> key) {
    List<Expression> fields = new ArrayList<>(weights);
    key.forEach(part -> fields.add(KeyTypes.comparable(part)));
    key.stream().filter(part -> KeyTypes.isCollated(part.dataType())).forEach(fields::add);
    return fields;
  }

  int maxWords() {
    return variable + MAX_KEY_BYTES / Long.BYTES;
  }

  static boolean hasNull(UnsafeRow row) {
    return word(row, 0) >>> WEIGHTS != 0;
  }

  static boolean hasNull(StoredKey key) {
    return key.words()[0] != 0;
  }

  boolean isOversized(UnsafeRow row) {
    return row.getSizeInBytes() > variable * Long.BYTES + MAX_KEY_BYTES;
  }

  /** The number of words of the row's key. */
  static int length(UnsafeRow row) {
    return (row.getSizeInBytes() >>> 3) - WEIGHTS;
  }

  /** Where the key's words start in the row's {@link #memory}, once it is arranged. */
  static long keyOffset(UnsafeRow row) {
    return row.getBaseOffset() + WEIGHTS * Long.BYTES;
  }

  /** Turns the end of the row into the key's words, and returns how many are its identity. */
  int arrange(UnsafeRow row) {
    Platform.putLong(memory(row), keyOffset(row), word(row, 0) >>> WEIGHTS);
    return spellings == 0 ? length(row) : moveSpellingsLast(row);
  }

  StoredKey encode(List<Literal> key) {
    UnsafeRow row = evaluate(fields(Collections.nCopies(WEIGHTS, Expressions.literal(0L)), key));
    int identity = arrange(row);
    return new StoredKey(words(row), identity);
  }

  /** The text of each part. It is worked out on demand, since few keys are ever shown. */
  List<@Nullable String> text(StoredKey key) {
    return new AbstractList<@Nullable String>() {
      @Override
      public @Nullable String get(int part) {
        DataType type = types.get(part);
        long collatedBefore = types.stream().limit(part).filter(KeyTypes::isCollated).count();
        int field = WEIGHTS + (KeyTypes.isCollated(type) ? parts + (int) collatedBefore : part);
        return KeyTypes.toText(decode(key).get(field, type), type);
      }

      @Override
      public int size() {
        return parts;
      }
    };
  }

  /** The row of the values of constant expressions. */
  static UnsafeRow evaluate(List<Expression> constants) {
    DataType[] types = constants.stream().map(Expression::dataType).toArray(DataType[]::new);
    Object[] values = constants.stream().map(constant -> constant.eval(null)).toArray();
    return UnsafeProjection.create(types).apply(new GenericInternalRow(values));
  }

  /** A projection always writes to an array, and knowing that makes each read much cheaper. */
  static byte[] memory(UnsafeRow row) {
    return (byte[]) row.getBaseObject();
  }

  static long word(UnsafeRow row, int index) {
    return Platform.getLong(memory(row), row.getBaseOffset() + 8L * index);
  }

  private static long[] words(UnsafeRow row) {
    long[] words = new long[length(row)];
    Arrays.setAll(words, i -> word(row, WEIGHTS + i));
    return words;
  }

  private int moveSpellingsLast(UnsafeRow row) {
    long[] words = words(row);
    long[] slots = Arrays.copyOfRange(words, 1 + parts, 1 + parts + spellings);
    int firstSpelled = words.length;
    for (long slot : slots) {
      if (slot != 0) {
        firstSpelled = Math.min(firstSpelled, (int) (slot >>> 32) / Long.BYTES - WEIGHTS);
      }
    }
    int identity = firstSpelled - spellings;
    System.arraycopy(words, 1 + parts + spellings, words, 1 + parts, identity - 1 - parts);
    System.arraycopy(slots, 0, words, identity, spellings);
    Platform.copyMemory(
        words, Platform.LONG_ARRAY_OFFSET, memory(row), keyOffset(row), 8L * words.length);
    return identity;
  }

  private UnsafeRow decode(StoredKey key) {
    long[] stored = key.words();
    long[] words = new long[WEIGHTS + stored.length];
    System.arraycopy(stored, 0, words, WEIGHTS, stored.length);
    System.arraycopy(stored, key.identity(), words, variable - spellings, spellings);
    System.arraycopy(stored, 1 + parts, words, variable, key.identity() - 1 - parts);
    words[0] = stored[0] << WEIGHTS;
    UnsafeRow row = new UnsafeRow(variable - 1);
    row.pointTo(words, Platform.LONG_ARRAY_OFFSET, words.length * Long.BYTES);
    return row;
  }
}
