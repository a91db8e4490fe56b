package dev.hotkeys.profile;

import dev.hotkeys.internal.spark.JavaExpression;
import dev.hotkeys.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A condition that no row meets, and that hands each row's key and weights to a receiver on the
 * way. Unlike a {@link Call}, it builds no row: generated code passes each value as it has it.
 */
public final class CountRow extends JavaExpression<KeyCounter> {
  private static final long serialVersionUID = 1L;
  private static final int WEIGHTS = 3;

  /** Public for Catalyst's reflective copies; use {@link #of}. */
  public CountRow(KeyCounter receiver, scala.collection.Seq<Expression> values) {
    super(receiver, values);
  }

  /** The weights are three {@code bigint}s: rows, bytes and cost. */
  static CountRow of(KeyCounter receiver, List<Expression> weights, List<Expression> key) {
    List<Expression> values = new ArrayList<>(weights);
    key.forEach(field -> values.add(KeyFields.plain(field)));
    return new CountRow(receiver, Scala.seq(values));
  }

  KeyCounter receiver() {
    return target;
  }

  @Override
  public Object eval(InternalRow input) {
    long[] weights = new long[WEIGHTS];
    int index = 0;
    for (var each = arguments.iterator(); each.hasNext(); index++) {
      Object value = each.next().eval(input);
      if (index >= WEIGHTS) {
        KeyFields.put(target.key(), index - WEIGHTS, value);
      } else if (value != null) {
        weights[index] = (Long) value;
      }
    }
    target.add(weights[0], weights[1], weights[2]);
    return false;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String receiver =
        context.addReferenceObj("receiver", target, KeyCounter.class.getCanonicalName());
    String sink = context.freshName("key");
    StringBuilder code = new StringBuilder();
    code.append("%s %s = %s.key();\n".formatted(KeyWriter.class.getName(), sink, receiver));
    List<String> weights = new ArrayList<>();
    int field = 0;
    for (Expression expression : Scala.<Expression>list(arguments)) {
      ExprCode value = expression.genCode(context);
      code.append(value.code()).append('\n');
      if (weights.size() < WEIGHTS) {
        weights.add("%s ? 0L : %s".formatted(value.isNull(), value.value()));
      } else {
        String put = KeyFields.putCode(sink, field, value.value().code(), expression.dataType());
        code.append(
            "if (%s) { %s.putNull(%s); } else { %s }\n"
                .formatted(value.isNull(), sink, field++, put));
      }
    }
    code.append("%s.add(%s);\n".formatted(receiver, String.join(", ", weights)));
    code.append("boolean %s = false;".formatted(result.value()));
    return generated(code.toString(), result);
  }

  @Override
  protected Expression over(scala.collection.Seq<Expression> children) {
    return new CountRow(target, children);
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  /** So that Spark neither moves, repeats nor skips it. */
  @Override
  public boolean deterministic() {
    return false;
  }
}
