package dev.hotkeys.cli;

/** What the process tells its scheduler. */
public final class ExitStatus {
  public static final int DONE = 0;
  public static final int FAILED = 1;
  public static final int BAD_INPUT = 2;
  public static final int GATE_SAID_NO = 3;

  private ExitStatus() {}
}
