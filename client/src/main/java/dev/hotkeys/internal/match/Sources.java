package dev.hotkeys.internal.match;

import dev.hotkeys.internal.format.DatePlaceholder;
import dev.hotkeys.internal.spark.ScanIdentity;
import dev.hotkeys.schema.Input;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Whether a scan reads what a plan profiled, on any date, by its name or by its path. */
final class Sources {
  private static final Pattern FIELD = Pattern.compile("'([^']*)'|[A-Za-z]+");

  private Sources() {}

  static boolean isSourceOf(LogicalPlan leaf, Input plan) {
    String path = plan.table() == null ? plan.path() : plan.location();
    List<Path> roots = ScanIdentity.rootPaths(leaf);
    return ScanIdentity.tableName(leaf).filter(name -> name.equals(plan.table())).isPresent()
        || (path != null
            && !roots.isEmpty()
            && roots.stream().allMatch(root -> overlap(root, path)));
  }

  /**
   * Compares folder by folder. The scan may go deeper than the plan's path, or stop short of it
   * where the rest of that path only picks a date, a partition or files.
   */
  private static boolean overlap(Path root, String pattern) {
    String glob = DatePlaceholder.replace(pattern, Sources::anyDate);
    // Iceberg keeps a location as it was typed, which may be without its file system.
    boolean qualified = !root.toString().startsWith("/") && !glob.startsWith("/");
    List<String> scanned = segments(root.toString(), qualified);
    List<String> profiled = segments(glob, qualified);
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

  private static List<String> segments(String path, boolean withFileSystem) {
    // Iceberg's catalogs say s3 where Hadoop says s3a.
    String compared =
        withFileSystem
            ? path.replaceFirst("^s3[an]:", "s3:")
            : path.replaceFirst("^[\\w+.-]+:(//[^/]*)?", "");
    return List.of(compared.split("/+", 0));
  }
}
