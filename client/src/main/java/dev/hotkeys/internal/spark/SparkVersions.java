package dev.hotkeys.internal.spark;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** The calls whose signatures differ between Spark versions. */
public final class SparkVersions {
  private static final boolean SPARK_3 =
      org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");

  private SparkVersions() {}

  public static Column column(Expression expression) {
    try {
      return SPARK_3
          ? Column.class.getConstructor(Expression.class).newInstance(expression)
          : (Column)
              Class.forName("org.apache.spark.sql.classic.ExpressionUtils")
                  .getMethod("column", Expression.class)
                  .invoke(null, expression);
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  /** Spark 4's bytes that are equal exactly where two collated strings are. */
  static Expression collationKey(Expression string) {
    try {
      return (Expression)
          construct(Class.forName(Expression.class.getPackageName() + ".CollationKey"), string);
    } catch (ClassNotFoundException e) {
      throw unsupported(e);
    }
  }

  /** Builds a case class from its first arguments, with Scala's defaults for the rest. */
  static <T> T construct(Class<T> type, Object... first) {
    Constructor<?> primary =
        Arrays.stream(type.getConstructors())
            .max(Comparator.comparingInt(Constructor::getParameterCount))
            .orElseThrow();
    Object[] arguments = Arrays.copyOf(first, primary.getParameterCount());
    try {
      for (int i = first.length; i < arguments.length; i++) {
        arguments[i] = type.getMethod("apply$default$" + (i + 1)).invoke(null);
      }
      return type.cast(primary.newInstance(arguments));
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static LinkageError unsupported(ReflectiveOperationException cause) {
    return new LinkageError("This Spark version is not supported: " + cause, cause);
  }
}
