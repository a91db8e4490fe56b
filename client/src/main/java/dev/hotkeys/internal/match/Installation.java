package dev.hotkeys.internal.match;

import dev.hotkeys.internal.exec.BalancedJoinStrategy;
import dev.hotkeys.internal.spark.Scala;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;

/**
 * Adds our rule and strategy to a running session, beside any of the user's. Rules added this way
 * run after all of Spark's own, so pruning and pushdown are done before we change anything.
 */
public final class Installation {
  private static final RewriteRule RULE = new RewriteRule();
  private static final BalancedJoinStrategy STRATEGY = new BalancedJoinStrategy();

  private Installation() {}

  public static void ensure(SparkSession spark) {
    ExperimentalMethods methods = spark.sessionState().experimentalMethods();
    synchronized (RULE) {
      if (!methods.extraStrategies().contains(STRATEGY)) {
        methods.extraStrategies_$eq(appended(methods.extraStrategies(), STRATEGY));
      }
      if (!methods.extraOptimizations().contains(RULE)) {
        methods.extraOptimizations_$eq(appended(methods.extraOptimizations(), RULE));
      }
    }
  }

  private static <T> scala.collection.immutable.List<T> appended(
      scala.collection.Seq<T> existing, T added) {
    List<T> all = Scala.list(existing);
    all.add(added);
    return Scala.seq(all);
  }
}
