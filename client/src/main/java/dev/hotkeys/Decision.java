package dev.hotkeys;

import org.jspecify.annotations.Nullable;

/**
 * What a plan did to one join or window, or why it did nothing.
 *
 * @param version the version that was used, or null if none was found
 * @param operator such as {@code left outer join on product_id}
 * @param explanation the strategy for each key if the operator was rewritten, else the reason
 */
public record Decision(
    String plan, @Nullable String version, String operator, boolean rewritten, String explanation) {

  @Override
  public String toString() {
    return "%s%s %s the %s: %s"
        .formatted(
            plan,
            version == null ? "" : " version " + version,
            rewritten ? "rewrote" : "left alone",
            operator,
            explanation);
  }
}
