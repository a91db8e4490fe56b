package dev.hotkeys.internal.match;

import dev.hotkeys.internal.format.DatePlaceholder;
import dev.hotkeys.internal.spark.Leaves;
import dev.hotkeys.schema.Input;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Whether a scan reads what a plan profiled, on any date. */
final class Sources {
  private static final Pattern FIELD = Pattern.compile("'([^']*)'|[A-Za-z]+");

  private Sources() {}

  static boolean isSourceOf(LogicalPlan leaf, Input plan) {
    String table = plan.table();
    String path = plan.path();
    if (table != null) {
      return Leaves.tableName(leaf).filter(table::equals).isPresent();
    }
    List<Path> roots = Leaves.rootPaths(leaf);
    return path != null && !roots.isEmpty() && roots.stream().allMatch(root -> overlap(root, path));
  }

  /**
   * Compares folder by folder. The scan may go deeper than the plan's path, or stop short of it
   * where the rest of that path only picks a date, a partition or files.
   */
  private static boolean overlap(Path root, String pattern) {
    List<String> scanned = segments(root.toString());
    List<String> profiled = segments(DatePlaceholder.replace(pattern, Sources::anyDate));
    for (int i = 0; i < profiled.size(); i++) {
      String wanted = profiled.get(i);
      boolean agrees =
          i < scanned.size()
              ? wanted.equals(scanned.get(i)) || matchesGlob(wanted, scanned.get(i))
              : wanted.contains("[0-9]") || wanted.contains("=") || wanted.contains("*");
      if (!agrees) {
        return false;
      }
    }
    return true;
  }

  /** A glob for {@code {date}} or {@code {date:yyyy/MM/dd}}: digits for each field. */
  private static String anyDate(String format) {
    return FIELD
        .matcher(format)
        .replaceAll(
            field -> field.group(1) == null ? "[0-9]*" : Matcher.quoteReplacement(field.group(1)));
  }

  private static boolean matchesGlob(String glob, String name) {
    try {
      return new GlobPattern(glob).matches(name);
    } catch (RuntimeException notAGlob) {
      return false;
    }
  }

  private static List<String> segments(String path) {
    return List.of(path.split("/+", 0));
  }
}
