package dev.hotkeys.catalyst;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Our only Catalyst expression: it calls a {@link RowFunction} from inside generated code. It is
 * marked {@link Unevaluable} only so that the optimizer never runs it on the driver.
 */
public sealed class Call extends Expression implements Unevaluable, Serializable permits NotFused {
  private static final long serialVersionUID = 1L;

  private final RowFunction function;
  private final scala.collection.immutable.List<Expression> arguments;
  private transient @Nullable UnsafeProjection toUnsafe;

  /** Public for Catalyst's reflective copies; use {@link #of}. */
  public Call(RowFunction function, scala.collection.Seq<Expression> arguments) {
    this.function = function;
    this.arguments = arguments.toList();
  }

  public static Call of(RowFunction function, List<? extends Expression> arguments) {
    return new Call(function, Scala.seq(arguments));
  }

  public RowFunction function() {
    return function;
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
    return function.apply(toUnsafe.apply(new GenericInternalRow(values)));
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode row = GenerateUnsafeProjection.createCode(context, arguments, false);
    String code =
        "%s%n%s %s = (%s) %s.apply(%s);"
            .formatted(
                row.code(),
                CodeGenerator.javaType(dataType()),
                result.value(),
                CodeGenerator.boxedType(dataType()),
                context.addReferenceObj("function", function, RowFunction.class.getName()),
                row.value());
    return new ExprCode(
        new CodeBlock(Scala.seq(List.of(code)), Scala.nil()),
        FalseLiteral$.MODULE$,
        result.value());
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return arguments;
  }

  @SuppressWarnings("MissingOverride") // Overrides under Scala 2.12.
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> children) {
    return new Call(function, children);
  }

  @SuppressWarnings("MissingOverride") // Overrides under Scala 2.13.
  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
    return new Call(function, children);
  }

  @Override
  public DataType dataType() {
    return function.resultType();
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public boolean foldable() {
    return false;
  }

  @Override
  public boolean deterministic() {
    return function.isPure() && super.deterministic();
  }

  /** True for the sake of {@code toUnsafe}, which threads must not share. */
  @Override
  public boolean stateful() {
    return true;
  }

  @Override
  public String toString() {
    return arguments.mkString(function + "(", ", ", ")");
  }

  @Override
  public String sql() {
    return toString();
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // The element type differs between Spark versions.
  public scala.collection.immutable.List jsonFields() {
    return Scala.nil();
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return index == 0 ? function : arguments;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof Call;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Call call
        && function.equals(call.function)
        && arguments.equals(call.arguments);
  }

  @Override
  public int hashCode() {
    return Objects.hash(function, arguments);
  }
}
