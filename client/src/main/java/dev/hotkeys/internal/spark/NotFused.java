package dev.hotkeys.internal.spark;

import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;

/** A condition that is always true, and keeps its operator out of whole-stage code generation. */
public final class NotFused extends Call implements CodegenFallback {
  private static final long serialVersionUID = 1L;

  public NotFused() {
    super(new AlwaysTrue(), Scala.nil());
  }

  private record AlwaysTrue() implements RowFunction.Passing {

    @Override
    public String toString() {
      return "hotkey_row_by_row";
    }
  }
}
