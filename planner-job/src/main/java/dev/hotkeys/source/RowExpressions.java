package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import dev.hotkeys.internal.lookup.SqlLiterals;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** Resolves configured SQL against a source's columns, without reading a row. */
public final class RowExpressions {
  private static final int MAX_SHOWN_LENGTH = 200;

  private RowExpressions() {}

  /**
   * The expression, if it gives one value for each row, and the same one each time.
   *
   * @param role what the setting is called in a message
   */
  public static Expression resolve(Dataset<Row> rows, String role, Setting sql) {
    String subject =
        role
            + " '"
            + StringUtils.abbreviate(new SqlLiterals(sql.text()).hideSecrets(), MAX_SHOWN_LENGTH)
            + "'";
    LogicalPlan selected;
    try {
      selected = rows.selectExpr(sql.text()).queryExecution().analyzed();
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      throw sql.refuse(
          subject + " is not valid: " + SparkErrors.summary(e).replaceFirst("\\. Did you .*", ""),
          "Write one Spark SQL expression, with `backticks` around a name that has spaces or dots. "
              + ColumnHints.list(rows)
              + (SparkErrors.mentions(e, "UNRESOLVED_COLUMN") ? ColumnHints.cause(rows) : ""),
          e);
    } catch (StackOverflowError e) {
      throw sql.refuse(subject + " is nested too deeply for Spark", "Write it with fewer levels");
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
}
