package dev.hotkeys.internal.format;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Takes credentials out of locations, SQL and messages before they are shown or stored. */
public final class Secrets {
  private static final String PASSWORD = "password|passwd|passphrase|pwd";
  private static final String NAME =
      "(?:"
          + PASSWORD
          + "|secret|token|signature|\\bsig|credential|(?:access|account|api|private)[._-]?key)"
          + "[\\w.-]{0,32}";
  private static final String QUOTED = "(?:'[^']*+')++|(?:\"[^\"]*+\")++";
  private static final Pattern SECRET_NAME = Pattern.compile("(?i)" + NAME);

  /** In each, the first group leads up to the secret, and the second is the secret. */
  private static final List<Pattern> FORMS =
      Stream.of(
              // scheme://user:secret@host, and Oracle's user/secret@host
              "(://[^/\\s:@]*+:|jdbc:oracle:\\w+:[^/\\s@]*+/)([^\\s@]{1,4096}+(?:@[^\\s@/]*+(?=@))*+)(?=@)",
              // password=secret in a URL
              "(" + NAME + "=(?![>\\s]))(\\{(?:[^}]++|}})*+}|" + QUOTED + "|[^;&\\s`]*+)",
              // password = 'x', 'password' => 'x', "password": "x" and PASSWORD 'x'
              "(%s(?:['\"`]?\\s*+(?:=>|=)|\":)\\s*+|(?:%s)\\s++)(%s)"
                  .formatted(NAME, PASSWORD, QUOTED))
          .map(form -> Pattern.compile(form, Pattern.CASE_INSENSITIVE))
          .toList();

  private Secrets() {}

  public static String redact(String text) {
    String clean = text;
    for (Pattern form : FORMS) {
      clean = form.matcher(clean).replaceAll("$1***");
    }
    return clean;
  }

  /** What {@link #redact} would remove, without any quotes or braces around it. */
  public static List<String> find(String text) {
    return FORMS.stream()
        .flatMap(form -> form.matcher(text).results())
        .map(found -> found.group(2).replaceFirst("(?s)^['\"{](.*)['\"}]$", "$1"))
        .toList();
  }

  /** Whether an option of this name holds a secret. */
  public static boolean isSecret(String name) {
    return SECRET_NAME.matcher(name).find();
  }
}
