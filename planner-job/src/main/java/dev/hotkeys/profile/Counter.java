package dev.hotkeys.profile;

import dev.hotkeys.catalyst.RowFunction;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** A condition that no row meets, and that adds each row to its task's tally on the way. */
final class Counter implements RowFunction {
  private static final long serialVersionUID = 1L;

  private final KeyLayout layout;
  private final UnknownValues unknown;
  private final long[] empty;
  private transient @Nullable Tally tally;

  Counter(KeyLayout layout, List<String> unknownValues, int trackedKeys, List<StoredKey> pins) {
    this.layout = layout;
    unknown = new UnknownValues(unknownValues, layout.types());
    empty = Tally.empty(KeySketch.pinning(trackedKeys, pins));
  }

  @Override
  public Object apply(UnsafeRow arguments) {
    if (tally == null) {
      tally = new Tally(empty);
    }
    tally.add(arguments, layout, unknown);
    return false;
  }

  /** The state of what this copy has counted. */
  long[] state() {
    return tally == null ? empty : tally.state();
  }

  @Override
  public DataType resultType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean isPure() {
    return false;
  }

  @Override
  public String toString() {
    return "profile_key";
  }
}
