package dev.hotkeys.lookup;

import java.util.regex.Pattern;

/** Takes credentials out of locations and messages before they are shown or stored. */
public final class Secrets {
  private static final Pattern USER_AND_PASSWORD =
      Pattern.compile("(://[^/\\s:@]*:|jdbc:oracle:\\w+:[^/\\s@]*/)[^\\s@]+@");
  private static final Pattern NAMED_SECRET =
      Pattern.compile(
          "(?i)((?:password|passwd|pwd|secret|token|signature|\\bsig|credential|(?:access|account|api|private)[._-]?key)"
              + "[\\w.-]{0,32}=)(?:\\{[^}]*}|'[^']*'|\"[^\"]*\"|[^;&\\s]*)");

  private Secrets() {}

  public static String redact(String text) {
    String withoutUser = USER_AND_PASSWORD.matcher(text).replaceAll("$1***@");
    return NAMED_SECRET.matcher(withoutUser).replaceAll("$1***");
  }
}
