package dev.hotkeys.internal.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import scala.Option;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;

/** Conversions that compile against both Scala 2.12 and 2.13. */
public final class Scala {
  private Scala() {}

  /** Returns a {@code List}, which is a {@code Seq} under both versions' meanings of the name. */
  @SuppressWarnings("unchecked")
  public static <T> scala.collection.immutable.List<T> seq(List<? extends T> items) {
    var seq = (scala.collection.immutable.List<T>) (Object) scala.collection.immutable.Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) {
      seq = new scala.collection.immutable.$colon$colon<>(items.get(i), seq);
    }
    return seq;
  }

  public static <T> scala.collection.immutable.List<T> nil() {
    return seq(List.of());
  }

  public static <T> List<T> list(scala.collection.Iterable<? extends T> items) {
    List<T> list = new ArrayList<>();
    for (var iterator = items.iterator(); iterator.hasNext(); ) {
      list.add(iterator.next());
    }
    return list;
  }

  public static <T> Optional<T> optional(Option<T> option) {
    return option.isDefined() ? Optional.of(option.get()) : Optional.empty();
  }

  public static <T> Option<T> option(Optional<T> optional) {
    return Option.apply(optional.orElse(null));
  }

  /** A tree rule that is tried on every node, and returns the node itself to leave it alone. */
  public static <T> PartialFunction<T, T> rule(UnaryOperator<T> rewrite) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public T apply(T node) {
        return rewrite.apply(node);
      }
    };
  }
}
