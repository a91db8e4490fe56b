package dev.hotkeys.internal.match;

import dev.hotkeys.Decision;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.SessionSettings;
import dev.hotkeys.internal.match.Matches.Match;
import dev.hotkeys.internal.rewrite.JoinRewrite;
import dev.hotkeys.internal.rewrite.RewriteResult;
import dev.hotkeys.internal.rewrite.Skew;
import dev.hotkeys.internal.rewrite.WindowRewrite;
import dev.hotkeys.internal.spark.Plans;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.schema.PlanVersion;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rewrites one optimized query from its inputs up, and notes and logs each decision. */
final class QueryRewrite {
  private static final Logger LOG = LoggerFactory.getLogger(QueryRewrite.class);

  private final SparkSession spark;
  private final SessionSettings settings;
  private final JoinRewrite joins;
  private final Optional<String> refusal;

  QueryRewrite(SparkSession spark, boolean streaming) {
    this.spark = spark;
    this.settings = SessionSettings.of(spark);
    this.joins = new JoinRewrite(spark);
    if (!settings.enabled()) {
      refusal = Optional.of("rewrites are switched off");
    } else {
      refusal = streaming ? Optional.of("the query is streaming") : Optional.empty();
    }
  }

  LogicalPlan apply(LogicalPlan query) {
    Matches matches = new Matches(query);
    matches.addMarkers(refusal);
    if (refusal.isEmpty() && settings.auto()) {
      matches.addAutomatic(this::automaticPlans);
    }
    return rebuild(query, query, matches);
  }

  static LogicalPlan withoutMarkers(LogicalPlan query) {
    return query.transformUp(
        Scala.rule(node -> Marker.strip(mapSubqueries(node, QueryRewrite::withoutMarkers))));
  }

  private List<PlanVersion> automaticPlans() {
    try {
      return AutoPlans.of(spark);
    } catch (HotKeysException e) {
      if (settings.failOnMissing()) {
        throw e;
      }
      LOG.warn("Running as plain Spark. {}", e.getMessage());
      return List.of();
    }
  }

  private LogicalPlan rebuild(LogicalPlan original, LogicalPlan query, Matches matches) {
    LogicalPlan node = original.mapChildren(child -> rebuild(child, query, matches));
    node = Marker.strip(mapSubqueries(node, this::apply));

    List<Match> here = matches.at(original);
    List<Skew> skews = here.stream().flatMap(match -> match.skew().stream()).toList();
    Optional<RewriteResult> outcome =
        skews.isEmpty() ? Optional.empty() : Optional.of(rewrite(node, original, query, skews));
    LogicalPlan result = outcome.flatMap(RewriteResult::plan).orElse(node);
    for (Match match : here) {
      Decision decision = decide(match, outcome);
      result = Notes.add(result, decision, match.marker());
      // A failed lookup has logged its own reason.
      boolean explained = match.plan().version().isEmpty() && refusal.isEmpty();
      if (!explained && match.marker().map(marker -> marker.isNews(decision)).orElse(true)) {
        LOG.info("Hot-key plan {}", decision);
      }
    }
    return result;
  }

  private RewriteResult rewrite(
      LogicalPlan node, LogicalPlan original, LogicalPlan query, List<Skew> skews) {
    if (node instanceof Join join) {
      return joins.apply(join, skews);
    }
    List<Window> others =
        Plans.walk(query)
            .filter(other -> other instanceof Window && other != original)
            .map(Window.class::cast)
            .toList();
    return WindowRewrite.apply((Window) node, skews, others);
  }

  private static Decision decide(Match match, Optional<RewriteResult> outcome) {
    Optional<RewriteResult> own = outcome.filter(unused -> match.skew().isPresent());
    boolean used = own.filter(done -> done.used().contains(match.skew().orElseThrow())).isPresent();
    String explanation =
        own.map(
                done ->
                    used || done.plan().isEmpty()
                        ? done.explanation()
                        : "another plan, with more to gain or another key, was used")
            .orElse(match.problem());
    return new Decision(
        match.plan().plan(),
        match.plan().version().map(PlanVersion::version).orElse(null),
        match.operator(),
        used,
        explanation);
  }

  /** A pruning subquery is a copy of an input that is left alone, so it only loses its markers. */
  private static LogicalPlan mapSubqueries(LogicalPlan node, UnaryOperator<LogicalPlan> change) {
    if (node.subqueries().isEmpty()) {
      return node;
    }
    return node.transformExpressions(
        Scala.rule(
            expression -> {
              if (expression instanceof DynamicPruningSubquery pruning) {
                return pruning.withNewPlan(withoutMarkers(pruning.plan()));
              }
              return expression instanceof SubqueryExpression subquery
                  ? subquery.withNewPlan(change.apply(subquery.plan()))
                  : expression;
            }));
  }
}
