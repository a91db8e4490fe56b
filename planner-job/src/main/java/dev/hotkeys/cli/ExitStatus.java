package dev.hotkeys.cli;

/** The exit statuses of the command line. */
public final class ExitStatus {
  public static final int DONE = 0;
  public static final int FAILED = 1;
  public static final int BAD_INPUT = 2;
  public static final int CHECK_FAILED = 3;

  private ExitStatus() {}
}
