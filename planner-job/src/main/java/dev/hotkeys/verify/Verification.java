package dev.hotkeys.verify;

import dev.hotkeys.Decision;
import dev.hotkeys.metrics.Change;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Verifier} found. In a {@link Change}, before is plain Spark and after is rewritten.
 *
 * @param reasons why it did not pass or, if it did, what the reader should know
 * @param rows null if the query was not rewritten, and so not run
 */
public record Verification(
    Outcome outcome,
    List<String> reasons,
    List<Decision> decisions,
    @Nullable Rows rows,
    List<Change> cost,
    List<Limit> limits) {

  /** Correctness is judged before speed, so the first of these that applies is the outcome. */
  public enum Outcome {
    NOT_REWRITTEN,
    NON_DETERMINISTIC,
    MISMATCH,
    OVER_LIMIT,
    PASSED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The two results, side by side. */
  public record Rows(
      List<String> columns,
      String plainSchema,
      String rewrittenSchema,
      String plainFingerprint,
      String rewrittenFingerprint,
      List<Tally> tallies,
      Differences differences) {

    boolean equal() {
      return plainSchema.equals(rewrittenSchema)
          && differences.none()
          && tallies.stream().allMatch(Tally::equal);
    }
  }

  /**
   * A count or a sum over one class of rows. A sum is null if it has no terms, or overflows.
   *
   * @param rows "all", "null key", "unmatched" or an unknown key
   */
  public record Tally(
      String rows,
      String measure,
      @Nullable Number plain,
      @Nullable Number rewritten,
      boolean equal) {}

  /** One of the user's limits on the rewritten run. */
  public record Limit(String name, String limit, String measured, boolean met) {}

  public boolean passed() {
    return outcome == Outcome.PASSED;
  }
}
