package dev.hotkeys.internal.spark;

import java.util.List;
import org.jspecify.annotations.Nullable;
import scala.Product;

/** What Catalyst needs of a tree node to copy and compare it, and Scala would generate. */
public interface CaseClass extends Product {
  /** The arguments of the class's public constructor, in order. */
  List<Object> fields();

  @Override
  default int productArity() {
    return fields().size();
  }

  @Override
  default Object productElement(int index) {
    return fields().get(index);
  }

  @Override
  default boolean canEqual(@Nullable Object other) {
    return getClass().isInstance(other);
  }

  default boolean hasSameFields(@Nullable Object other) {
    return other instanceof CaseClass node && canEqual(node) && fields().equals(node.fields());
  }
}
