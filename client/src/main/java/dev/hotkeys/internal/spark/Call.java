package dev.hotkeys.internal.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Calls a {@link RowFunction} from inside generated code. */
public final class Call extends JavaExpression<RowFunction> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable UnsafeProjection toUnsafe;

  /** Public for Catalyst's reflective copies; use {@link #of}. */
  public Call(RowFunction function, scala.collection.Seq<Expression> arguments) {
    super(function, arguments);
  }

  public static Call of(RowFunction function, List<? extends Expression> arguments) {
    return new Call(function, Scala.seq(arguments));
  }

  public RowFunction function() {
    return target;
  }

  @Override
  public Object eval(InternalRow input) {
    List<Expression> expressions = Scala.list(arguments);
    if (toUnsafe == null) {
      toUnsafe =
          UnsafeProjection.create(
              expressions.stream().map(Expression::dataType).toArray(DataType[]::new));
    }
    Object[] values = expressions.stream().map(argument -> argument.eval(input)).toArray();
    return target.apply(toUnsafe.apply(new GenericInternalRow(values)));
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode row = GenerateUnsafeProjection.createCode(context, arguments, false);
    return generated(
        "%s%n%s %s = (%s) %s.apply(%s);"
            .formatted(
                row.code(),
                CodeGenerator.javaType(dataType()),
                result.value(),
                CodeGenerator.boxedType(dataType()),
                context.addReferenceObj("function", target, RowFunction.class.getName()),
                row.value()),
        result);
  }

  @Override
  protected Expression over(scala.collection.Seq<Expression> children) {
    return new Call(target, children);
  }

  @Override
  public DataType dataType() {
    return target.resultType();
  }

  @Override
  public boolean deterministic() {
    return target.isPure() && super.deterministic();
  }

  /** True for the sake of {@code toUnsafe}, which threads must not share. */
  @Override
  public boolean stateful() {
    return true;
  }
}
