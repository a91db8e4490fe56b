package dev.hotkeys.profile;

import dev.hotkeys.internal.spark.KeyTypes;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * How a key is held as words.
 *
 * <p>Its fields are each part in its comparable form, and then, outside the key's identity, the
 * <em>spelling</em> of each collated part, whose comparable form cannot be read back. The first
 * word has a bit for each null field. A null or a number then takes one word, and anything else its
 * length and its bytes, little-endian and padded with zeros.
 */
final class KeyLayout implements Serializable {
  /** A key whose strings and binary parts take more than this is not tracked. */
  static final int MAX_KEY_BYTES = 4096;

  private static final long serialVersionUID = 1L;

  private final List<DataType> types;
  private final int parts;

  KeyLayout(List<DataType> types) {
    this.types = new ArrayList<>(types);
    parts = types.size();
  }

  List<DataType> types() {
    return types;
  }

  static List<Expression> fields(List<? extends Expression> key) {
    List<Expression> fields = new ArrayList<>();
    key.forEach(part -> fields.add(KeyTypes.comparable(part)));
    key.stream().filter(part -> KeyTypes.isCollated(part.dataType())).forEach(fields::add);
    return fields;
  }

  KeyWriter writer() {
    return new KeyWriter(parts, spelling(parts));
  }

  /** A writer that holds the key of this one part. */
  static KeyWriter encode(Literal value) {
    KeyWriter writer = new KeyLayout(List.of(value.dataType())).writer();
    KeyFields.putConstants(writer, fields(List.of(value)));
    return writer;
  }

  static boolean hasNull(StoredKey key) {
    return key.words()[0] != 0;
  }

  /** The text of each part. It is worked out on demand, since few keys are ever shown. */
  List<@Nullable String> text(StoredKey key) {
    return new AbstractList<@Nullable String>() {
      @Override
      public @Nullable String get(int part) {
        DataType type = types.get(part);
        int field = KeyTypes.isCollated(type) ? spelling(part) : part;
        return KeyTypes.toText(value(key.words(), field, type), type);
      }

      @Override
      public int size() {
        return parts;
      }
    };
  }

  /** The field that spells a part, or the next collated one. */
  private int spelling(int part) {
    return parts + (int) types.stream().limit(part).filter(KeyTypes::isCollated).count();
  }

  private @Nullable Object value(long[] words, int field, DataType type) {
    if (isNull(words, field)) {
      return null;
    }
    int at = 1;
    for (int before = 0; before < field; before++) {
      boolean word =
          isNull(words, before) || (before < parts && KeyFields.isWord(types.get(before)));
      at += 1 + (word ? 0 : wordsOf(words[at]));
    }
    if (KeyFields.isWord(type)) {
      return KeyFields.fromWord(words[at], type);
    }
    int count = wordsOf(words[at]);
    ByteBuffer padded = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    padded.asLongBuffer().put(words, at + 1, count);
    byte[] bytes = new byte[(int) words[at]];
    padded.get(bytes);
    return KeyFields.fromBytes(bytes, type);
  }

  private static boolean isNull(long[] words, int field) {
    return (words[0] >>> field & 1) != 0;
  }

  private static int wordsOf(long bytes) {
    return (int) ((bytes + Long.BYTES - 1) / Long.BYTES);
  }
}
