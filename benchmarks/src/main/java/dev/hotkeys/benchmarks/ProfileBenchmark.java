package dev.hotkeys.benchmarks;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.hotkeys.HotKey;
import dev.hotkeys.benchmarks.Bench.Timing;
import dev.hotkeys.config.PlanSettings;
import dev.hotkeys.config.PlannerSettings;
import dev.hotkeys.run.Outcome;
import dev.hotkeys.run.Planner;
import dev.hotkeys.text.TextTable;
import dev.hotkeys.text.Units;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The planner's pass against the scan that it cannot avoid, and against Spark's own ways to find
 * heavy keys. Every contender opens the files anew, and its answer is checked. The argument {@code
 * quick} leaves out the slow {@code GROUP BY}.
 */
public final class ProfileBenchmark {
  private static final long ROWS = 30_000_000;
  private static final long KEYS = 3_000_000;
  private static final int RUNS = 5;
  private static final String UNKNOWN = "UNKNOWN";
  private static final String SCAN = "bare scan of both columns";
  private static final String PLANNER = "hotkeys: rows, bytes and cost";

  private final SparkSession spark;
  private final String path;
  private final long unknownRows;

  private ProfileBenchmark(SparkSession spark) {
    this.spark = spark;
    path = Bench.parquet("profile-events-30m", () -> generate(spark));
    unknownRows = events().where("product_id = 'UNKNOWN'").count();
  }

  public static void main(String[] arguments) {
    boolean quick = List.of(arguments).contains("quick");
    SparkSession spark = Bench.session(Map.of());
    try {
      new ProfileBenchmark(spark).run(quick);
    } finally {
      spark.stop();
    }
  }

  /** The unknown rows are scattered at random, and the other keys are drawn evenly. */
  private static Dataset<Row> generate(SparkSession spark) {
    return spark
        .range(0, ROWS, 1, 8)
        .selectExpr(
            "if(pmod(xxhash64(id, 2), 100) < 32, 'UNKNOWN',"
                + (" concat('P', lpad(pmod(xxhash64(id), " + KEYS + "), 9, '0'))) AS product_id"),
            "100 + pmod(xxhash64(id, 1), 400) AS payload_bytes");
  }

  private void run(boolean quick) {
    Map<String, Runnable> contenders = new LinkedHashMap<>();
    contenders.put(SCAN, this::scan);
    contenders.put("scan that also hashes each key", this::hashingScan);
    contenders.put(PLANNER, this::plan);
    contenders.put("approx_top_k: rows only", this::approximateTop);
    contenders.put("freqItems: no counts", this::frequentItems);
    Map<String, Timing> timings = Bench.race(RUNS, contenders);
    if (!quick) {
      timings.putAll(Bench.race(3, Map.of("GROUP BY: rows and bytes, exact", this::groupBy)));
    }

    double ours = Objects.requireNonNull(timings.get(PLANNER)).median();
    TextTable table = new TextTable("METHOD", ">MEDIAN", ">RANGE", ">TIME / HOTKEYS");
    timings.forEach(
        (name, timing) ->
            table.add(
                name,
                String.format(Locale.ROOT, "%.2f s", timing.median()),
                String.format(Locale.ROOT, "%.2f-%.2f s", timing.fastest(), timing.slowest()),
                Units.times(timing.median() / ours)));
    System.out.printf(
        "%s Parquet rows, %s possible keys, 32%% %s; %s%n%n%s%nhotkeys takes %s the bare scan.%n",
        Units.count(ROWS),
        Units.count(KEYS),
        UNKNOWN,
        Bench.platform(spark),
        table,
        Units.times(ours / Objects.requireNonNull(timings.get(SCAN)).median()));
  }

  private Dataset<Row> events() {
    return spark.read().parquet(path);
  }

  /** Decodes both columns, and does as little with them as generated code can. */
  private void scan() {
    Row sums = events().selectExpr("count(product_id)", "max(payload_bytes)").head();
    check(sums.getLong(0) == ROWS, sums);
  }

  /** The least that any counting of keys adds to the scan. */
  private void hashingScan() {
    Row most = events().selectExpr("max(xxhash64(product_id))", "max(payload_bytes)").head();
    check(most.getLong(1) == 499, most);
  }

  /** All that {@code plan --dry-run} does for a day. It is not told of the unknown value. */
  private void plan() {
    String block = "source.path = %s, key = product_id, payload-bytes = payload_bytes";
    PlanSettings plan = PlannerSettings.standalone("events", block.formatted(new TextNode(path)));
    Outcome outcome = Planner.plan(spark, plan, LocalDate.EPOCH);
    check(outcome instanceof Outcome.Planned, outcome);
    HotKey top = ((Outcome.Planned) outcome).version().keys().get(0);
    check(top.hot() && top.key().equals(List.of(UNKNOWN)) && top.rows() == unknownRows, top);
  }

  private void approximateTop() {
    Row top = events().selectExpr("approx_top_k(product_id, 20)[0].item").head();
    check(top.getString(0).equals(UNKNOWN), top);
  }

  private void frequentItems() {
    Row items = events().stat().freqItems(new String[] {"product_id"}).head();
    check(items.getList(0).contains(UNKNOWN), items);
  }

  private void groupBy() {
    events().createOrReplaceTempView("events");
    Row top =
        spark
            .sql(
                "SELECT product_id, count(*) AS n, sum(payload_bytes) FROM events"
                    + " GROUP BY product_id ORDER BY n DESC LIMIT 20")
            .collectAsList()
            .get(0);
    check(top.getLong(1) == unknownRows, top);
  }

  private static void check(boolean right, Object answer) {
    if (!right) {
      throw new IllegalStateException("Wrong answer: " + answer);
    }
  }
}
