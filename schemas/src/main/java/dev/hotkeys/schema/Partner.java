package dev.hotkeys.schema;

import org.jspecify.annotations.Nullable;

/**
 * The other side of the join.
 *
 * @param duplicates null unless the partner's key was declared unique, and so checked
 */
public record Partner(String description, long rows, long bytes, @Nullable Duplicates duplicates) {

  /**
   * An exact count of repeated partner keys. Null keys match nothing and do not count.
   *
   * @param keys the keys that have more than one row
   * @param extraRows their rows beyond the first of each
   */
  public record Duplicates(long keys, long extraRows) {}
}
