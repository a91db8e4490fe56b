package dev.hotkeys.internal.rewrite;

import dev.hotkeys.HotKey;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.Policy.Caps;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;

/**
 * A hot key in the types that an operator compares it in.
 *
 * @param bytes equal to a row's {@link KeySlots} arguments exactly if the row has this key
 */
record TypedKey(HotKey planned, List<Literal> values, UnsafeRow bytes) {
  private static final int KEYS_NAMED = 3;
  private static final int LABEL_LENGTH = 60;

  /** The plan's distinct hot keys, less those that are no value of the types of {@code keys}. */
  static List<TypedKey> of(PlanVersion plan, List<Expression> keys) {
    List<DataType> stored =
        plan.input().key().stream().map(part -> KeyTypes.named(part.type())).toList();
    UnsafeProjection toBytes =
        InterpretedUnsafeProjection.createProjection(
            Scala.seq(
                IntStream.range(0, keys.size())
                    .mapToObj(i -> new BoundReference(i, keys.get(i).dataType(), true))
                    .map(KeyTypes::comparable)
                    .toList()));
    String zone = SQLConf.get().sessionLocalTimeZone();
    Map<UnsafeRow, TypedKey> distinct = new LinkedHashMap<>();
    for (HotKey key : plan.hotKeys()) {
      List<Literal> values = new ArrayList<>();
      for (int i = 0; i < keys.size() && key.key().size() == keys.size(); i++) {
        DataType type = keys.get(i).dataType();
        Optional<Literal> value = KeyTypes.fromText(key.key().get(i), stored.get(i));
        value.flatMap(typed -> KeyTypes.convert(typed, type, zone)).ifPresent(values::add);
      }
      if (values.size() == keys.size() && distinct.size() < Caps.MAX_KEYS) {
        Object[] row = values.stream().map(Literal::value).toArray();
        UnsafeRow bytes = toBytes.apply(new GenericInternalRow(row)).copy();
        distinct.putIfAbsent(bytes, new TypedKey(key, values, bytes));
      }
    }
    return List.copyOf(distinct.values());
  }

  /** The number of tasks that the plan asks for, made safe to use. */
  int salts() {
    return Math.max(1, Math.min(planned.salts(), Caps.MAX_SALTS));
  }

  String label() {
    String label = planned.label();
    return label.length() <= LABEL_LENGTH ? label : label.substring(0, LABEL_LENGTH) + "...";
  }

  /** The first few labels, and a count of the rest. */
  static String some(List<String> labels) {
    String first = labels.stream().limit(KEYS_NAMED).collect(Collectors.joining(", "));
    return labels.size() <= KEYS_NAMED
        ? first
        : first + " and " + (labels.size() - KEYS_NAMED) + " more";
  }

  /** Why a plan yields no keys. */
  static String whyNone(PlanVersion plan) {
    return plan.hotKeys().isEmpty()
        ? "the plan has no hot key"
        : "no hot key of the plan is a value of the key's type";
  }
}
