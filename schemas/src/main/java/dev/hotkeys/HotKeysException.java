package dev.hotkeys;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A failure that a user can act on. Its message gives the problem and then the remedy. */
public final class HotKeysException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String problem;
  private final String remedy;
  private final boolean badInput;

  private HotKeysException(
      String problem, String remedy, boolean badInput, @Nullable Throwable cause) {
    super(problem + ". " + remedy + ".", cause);
    this.problem = problem;
    this.remedy = remedy;
    this.badInput = badInput;
  }

  /** Arguments, configuration or data that the user has to correct. Pass no final full stops. */
  public static HotKeysException badInput(String problem, String remedy) {
    return new HotKeysException(problem, remedy, true, null);
  }

  public static HotKeysException badInput(String problem, String remedy, Throwable cause) {
    return new HotKeysException(problem, remedy, true, cause);
  }

  /** Valid work that could not be done. Pass no final full stops. */
  public static HotKeysException failed(String problem, String remedy) {
    return new HotKeysException(problem, remedy, false, null);
  }

  public static HotKeysException failed(String problem, String remedy, Throwable cause) {
    return new HotKeysException(problem, remedy, false, cause);
  }

  /** The same kind of failure, with its problem and remedy edited and with another cause. */
  public HotKeysException reworded(UnaryOperator<String> edit, Throwable cause) {
    return new HotKeysException(edit.apply(problem), edit.apply(remedy), badInput, cause);
  }

  /** The message without its remedy. */
  public String problem() {
    return problem;
  }

  public boolean isBadInput() {
    return badInput;
  }
}
