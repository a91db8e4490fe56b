package dev.hotkeys.diagnose;

import static com.typesafe.config.ConfigUtil.quoteString;
import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigUtil;
import dev.hotkeys.diagnose.log.LoggedSettings;
import dev.hotkeys.diagnose.tree.Bottleneck;
import dev.hotkeys.diagnose.tree.Key;
import dev.hotkeys.diagnose.tree.Scan;
import dev.hotkeys.diagnose.tree.Shuffle;
import dev.hotkeys.internal.format.Secrets;
import dev.hotkeys.metrics.TaskAttempt;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * Writes plan settings for a hot key, from what the log shows of its source. Text from the log
 * stands only inside quoted strings, where HOCON substitutes nothing, and never in a comment.
 */
final class SuggestedSettings {
  /** Tasks are sized so that the hot key falls into about this many. */
  private static final int PIECES = 16;

  private static final long LARGE_TASK_BYTES = 128L << 20;
  private static final long SMALLEST_TASK_BYTES = 64L << 10;
  private static final int MAX_NAME_LENGTH = 100;

  private final List<String> lines = new ArrayList<>();
  private boolean complete = true;

  private SuggestedSettings() {}

  static Optional<Remedy> remedy(Bottleneck bottleneck, Finding finding) {
    return bottleneck.key().map(key -> new SuggestedSettings().remedy(bottleneck, finding, key));
  }

  private Remedy remedy(Bottleneck bottleneck, Finding finding, Key key) {
    String name = name(key);
    String table =
        bottleneck.fragment().stage().settings().text(LoggedSettings.Name.HOT_KEYS_TABLE);
    lines.add("hotkeys {");
    lines.add("  table = " + quoteString(Secrets.redact(table)));
    lines.add("  plans." + name + " {");
    input("    ", key);
    bottleneck
        .join()
        .map(join -> join.key(bottleneck.side().other()))
        .ifPresent(
            partner -> {
              lines.add("    partner {");
              input("      ", partner);
              lines.add("    }");
            });
    bottleneck.shuffle().ifPresent(shuffle -> taskSize(shuffle, finding));
    lines.add("  }");
    lines.add("}");
    String use =
        bottleneck.kind().equals("join") || bottleneck.kind().equals("window")
            ? "give %s the hot_keys hint for the plan %s"
                .formatted(key.scan().map(Scan::name).orElse("the skewed input"), name)
            : "add the plan's saltColumn to the key of the " + bottleneck.kind();
    return new Remedy(
        Remedy.Kind.PLAN,
        "Save this as hotkeys.conf%s, run 'hotkeys plan --conf hotkeys.conf' before the job, and %s."
            .formatted(complete ? "" : " and see to its comments", use),
        String.join("\n", lines));
  }

  private void input(String indent, Key key) {
    lines.add(indent + "source {");
    key.scan()
        .ifPresentOrElse(scan -> source(indent + "  ", scan), () -> unknownSource(indent + "  "));
    lines.add(indent + "}");
    if (!key.exact()) {
      comment(indent, "The log does not show all of this key. Write it as the job does.");
    }
    lines.add(
        indent
            + key.parts().stream()
                .map(ConfigUtil::quoteString)
                .collect(joining(", ", "key = [", "]")));
  }

  private void source(String indent, Scan scan) {
    if (scan.table().isPresent()) {
      lines.add(indent + "table = " + quoteString(scan.table().get()));
    } else if (scan.path().isPresent()) {
      lines.add(indent + "format = " + quoteString(scan.format()));
      if (!scan.pathIsWhole()) {
        comment(indent, "The log shows only this much of the path or paths. Complete it.");
      }
      // Spark takes a path for a pattern, and this one is already the name of the files.
      String literal = scan.path().get().replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
      lines.add(indent + "path = " + quoteString(Scan.DATE.matcher(literal).replaceAll("{date}")));
      if (scan.format().equals("csv")) {
        lines.add(indent + "# The log does not show reader options. Use the job's.");
        lines.add(indent + "options { header = " + scan.hasNamedColumns() + " }");
      }
    } else {
      unknownSource(indent);
    }
    scan.dateColumn()
        .ifPresent(column -> lines.add(indent + "date-column = " + quoteString(column)));
  }

  private void unknownSource(String indent) {
    comment(indent, "The log does not show this source. Give its path, table or sql.");
  }

  /** The defaults suit a key of gigabytes. A smaller one needs smaller tasks to count as hot. */
  private void taskSize(Shuffle shuffle, Finding finding) {
    double rowBytes = StageClassifier.ratio(shuffle.dataBytes(), shuffle.rows());
    long hotBytes = (long) (rowBytes * shuffle.heaviestRows(finding.worst().finished()));
    if (finding.verdict() == Verdict.OUTPUT_EXPLOSION) {
      long cost = Long.highestOneBit(finding.worst().most(TaskAttempt::peakRows) / PIECES);
      lines.add("    target-task-cost = " + cost);
    } else if (hotBytes / PIECES < LARGE_TASK_BYTES) {
      String size = AdaptiveObstacles.size(Math.max(SMALLEST_TASK_BYTES, hotBytes / PIECES));
      lines.add("    target-task-bytes = " + size.toUpperCase(Locale.ROOT) + "iB");
    }
  }

  private void comment(String indent, String text) {
    complete = false;
    lines.add(indent + "# " + text);
  }

  private static String name(Key key) {
    // Only the columns of upper(trim(id)), which are the words that no bracket follows.
    String columns = key.toString().replaceAll("\\w+\\(|'[^']*'| as \\w+|\\b\\d+\\b", " ");
    String words = key.scan().map(Scan::name).orElse("input") + " by " + columns;
    String name = words.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "_");
    return StringUtils.strip(StringUtils.left(name, MAX_NAME_LENGTH), "_");
  }
}
