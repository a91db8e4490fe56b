package dev.hotkeys.source;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Tells a user who named a column in vain which columns there are, and why they look as they do.
 */
final class ColumnHints {
  private static final int MAX_LISTED = 40;
  private static final int MAX_NAME_LENGTH = 100;

  private ColumnHints() {}

  static String list(Dataset<Row> rows) {
    String[] names = rows.columns();
    String listed =
        Arrays.stream(names)
            .limit(MAX_LISTED)
            .map(name -> StringUtils.abbreviate(name, MAX_NAME_LENGTH).replaceAll("\\p{Cc}", "?"))
            .map(name -> name.matches("\\w+") ? name : "`" + name + "`")
            .collect(Collectors.joining(", "));
    return "The columns are "
        + listed
        + (names.length > MAX_LISTED ? " and " + (names.length - MAX_LISTED) + " more" : "");
  }

  /** A further sentence on what may be wrong with a CSV file's header; empty for other input. */
  static String cause(Dataset<Row> rows) {
    return TextRows.of(rows).filter(TextRows::csv).map(ColumnHints::header).orElse("");
  }

  private static String header(TextRows csv) {
    String line = csv.fields().stream().map(field -> field.name()).collect(Collectors.joining(","));
    if (line.contains("\0")) {
      return ". The file is not UTF-8: set the reader options encoding and multiLine=true";
    }
    if (csv.fields().size() == 1 && !line.startsWith("sep=")) {
      for (String separator : new String[] {"\t", ";", "|", ","}) {
        if (line.contains(separator)) {
          return ". If that is several, set the reader option delimiter=\"%s\""
              .formatted(separator.replace("\t", "\\t"));
        }
      }
    }
    if (line.contains(", ") || line.contains(" ,")) {
      return ". The reader options ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace drop spaces";
    }
    return ". They come from the first line: remove any title above the header, or skip it with the"
        + " reader option comment. For a file with no header, set header=false and a schema, and for"
        + " a name with a line break, multiLine=true";
  }
}
