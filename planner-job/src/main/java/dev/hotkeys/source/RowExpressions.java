package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** Resolves configured SQL against a source's columns, without reading a row. */
public final class RowExpressions {
  private static final int MAX_LISTED_COLUMNS = 40;

  private RowExpressions() {}

  /**
   * The expression, if it gives one value for each row, and the same one each time.
   *
   * @param role what the setting is called in a message
   */
  public static Expression resolve(Dataset<Row> rows, String role, Setting sql) {
    String subject = role + " '" + sql.text() + "'";
    LogicalPlan selected;
    try {
      selected = rows.selectExpr(sql.text()).queryExecution().analyzed();
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      throw sql.refuse(
          subject + " is not valid: " + SparkErrors.summary(e).replaceFirst("\\. Did you .*", ""),
          "Write one Spark SQL expression, with `backticks` around a name that has spaces or dots."
              + " The columns are "
              + columns(rows),
          e);
    }
    if (!(selected instanceof Project project)
        || !project.child().fastEquals(rows.queryExecution().analyzed())
        || project.projectList().size() != 1) {
      throw sql.refuse(
          subject + " is not one value computed from one row",
          "Move aggregates, windows and generators such as explode into a sql source");
    }
    Expression expression = unaliased(project);
    if (!expression.deterministic()) {
      throw sql.refuse(
          subject + " is not deterministic, so the job would see other values",
          "Leave out functions such as rand() and uuid()");
    }
    return expression;
  }

  /** The first column that a projection computes. */
  public static Expression unaliased(Project project) {
    Expression named = (Expression) project.projectList().head();
    return named instanceof Alias alias ? alias.child() : named;
  }

  private static String columns(Dataset<Row> rows) {
    String[] names = rows.columns();
    return Arrays.stream(names).limit(MAX_LISTED_COLUMNS).collect(Collectors.joining(", "))
        + (names.length > MAX_LISTED_COLUMNS
            ? " and " + (names.length - MAX_LISTED_COLUMNS) + " more"
            : "");
  }
}
