package dev.hotkeys.match;

import dev.hotkeys.catalyst.Leaves;
import dev.hotkeys.schema.Input;
import java.util.List;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Whether a scan reads what a plan profiled, on any date. */
final class Sources {
  private static final String ANY_DATE = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";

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
    List<String> profiled = segments(pattern);
    for (int i = 0; i < profiled.size(); i++) {
      String wanted = profiled.get(i);
      boolean agrees =
          i < scanned.size()
              ? wanted.equals(scanned.get(i)) || matchesGlob(wanted, scanned.get(i))
              : wanted.contains("{date}") || wanted.contains("=") || wanted.contains("*");
      if (!agrees) {
        return false;
      }
    }
    return true;
  }

  private static boolean matchesGlob(String glob, String name) {
    try {
      return new GlobPattern(glob.replace("{date}", ANY_DATE)).matches(name);
    } catch (RuntimeException notAGlob) {
      return false;
    }
  }

  private static List<String> segments(String path) {
    return List.of(path.split("/+", 0));
  }
}
