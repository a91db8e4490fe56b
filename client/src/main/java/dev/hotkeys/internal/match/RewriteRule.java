package dev.hotkeys.internal.match;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.SessionSettings;
import dev.hotkeys.internal.spark.Plans;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The optimizer's way into {@link QueryRewrite}. It sees every query, so it is quick to say no. */
final class RewriteRule extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(RewriteRule.class);

  @Override
  public LogicalPlan apply(LogicalPlan query) {
    // Spark may yet merge a subquery into its outer query, so it is rewritten with that one.
    if (query instanceof Subquery || SparkSession.getActiveSession().isEmpty()) {
      return query;
    }
    SparkSession spark = SparkSession.active();
    boolean marked =
        Plans.walkWithSubqueries(query)
            .flatMap(node -> Stream.concat(Marker.in(node), Notes.markersInCache(node)))
            .findAny()
            .isPresent();
    if (!marked && !SessionSettings.of(spark).auto()) {
      return query;
    }
    // The optimizer calls again until nothing changes, and a note shows that we have been here.
    if (!Notes.in(query).isEmpty()) {
      return QueryRewrite.withoutMarkers(query);
    }
    try {
      return new QueryRewrite(spark, query.isStreaming()).apply(query);
    } catch (HotKeysException stop) {
      throw stop;
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("Running as plain Spark, because the hot-key rewrite failed. Please report it.", e);
      return QueryRewrite.withoutMarkers(query);
    }
  }
}
