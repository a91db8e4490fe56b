package dev.hotkeys.benchmarks;

import static dev.hotkeys.benchmarks.Bench.check;

import dev.hotkeys.HotKey;
import dev.hotkeys.benchmarks.Bench.Timing;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.text.TextTable;
import dev.hotkeys.text.Units;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The planner's pass against the scan that it cannot avoid, and against Spark's own ways to find
 * heavy keys. Every contender opens the files anew, and its answer is checked. The argument {@code
 * quick} leaves out the slow {@code GROUP BY} and the table's figures, and {@code sample} runs only
 * the sampled profile's race.
 */
public final class ProfileBenchmark {
  private static final long ROWS = 30_000_000;
  private static final long KEYS = 3_000_000;
  private static final int RUNS = 5;
  private static final String UNKNOWN = "UNKNOWN";
  private static final String SCAN = "bare scan of both columns";
  private static final String PLANNER = "hotkeys: rows, bytes and cost";
  private static final String TOP_K = "approx_top_k: rows only";
  private static final String SETTINGS = "key = product_id, payload-bytes = payload_bytes";
  private static final int SAMPLED_FILES = 120;

  private final SparkSession spark;
  private final String path;
  private final long unknownRows;

  private ProfileBenchmark(SparkSession spark) {
    this.spark = spark;
    path = Bench.parquet("profile-events-30m", () -> generate(spark, 8, ""));
    unknownRows = events().where("product_id = 'UNKNOWN'").count();
  }

  public static void main(String[] arguments) throws IOException {
    boolean onlySample = List.of(arguments).contains("sample");
    boolean quick = onlySample || List.of(arguments).contains("quick");
    SparkSession spark = Bench.session(Map.of());
    try {
      ProfileBenchmark benchmark = new ProfileBenchmark(spark);
      if (!onlySample) {
        benchmark.fullPass(quick);
      }
      benchmark.sample();
    } finally {
      spark.stop();
    }
    if (!quick) {
      System.out.println();
      TableBenchmark.printOneVersion();
    }
  }

  /** The unknown rows are scattered at random, and the other keys are drawn evenly. */
  private static Dataset<Row> generate(SparkSession spark, int files, String moreCases) {
    return spark
        .range(0, ROWS, 1, files)
        .selectExpr("id", "pmod(xxhash64(id, 2), 100) AS draw")
        .selectExpr(
            ("CASE WHEN draw < 32 THEN 'UNKNOWN' " + moreCases)
                + (" ELSE concat('P', lpad(pmod(xxhash64(id), " + KEYS + "), 9, '0'))")
                + " END AS product_id",
            "100 + pmod(xxhash64(id, 1), 400) AS payload_bytes");
  }

  private void fullPass(boolean quick) {
    Map<String, Runnable> contenders = new LinkedHashMap<>();
    contenders.put(SCAN, this::scan);
    contenders.put("scan that also hashes each key", this::hashingScan);
    contenders.put(PLANNER, () -> plan(SETTINGS));
    contenders.put(
        "hotkeys behind a filter, in generated code",
        () -> plan(SETTINGS + ", source.filter = \"payload_bytes > 0\""));
    contenders.put(TOP_K, () -> approximateTop(events()));
    contenders.put("freqItems: no counts", this::frequentItems);
    Map<String, Timing> timings = Bench.race(RUNS, contenders);
    if (!quick) {
      timings.putAll(Bench.race(3, Map.of("GROUP BY: rows and bytes, exact", this::groupBy)));
    }

    System.out.printf(
        "%s Parquet rows, %s possible keys, 32%% %s; %s%n%n%s%nhotkeys takes %s the bare scan.%n",
        Units.count(ROWS),
        Units.count(KEYS),
        UNKNOWN,
        Bench.platform(spark),
        table(timings, PLANNER),
        Units.times(median(timings, PLANNER) / median(timings, SCAN)));
  }

  /** The same rows in more files, where twenty more keys each have just over 1% of them. */
  private void sample() {
    String files =
        Bench.parquet(
            "profile-events-30m-" + SAMPLED_FILES + "-files",
            () ->
                generate(
                    spark,
                    SAMPLED_FILES,
                    "WHEN draw < 53 THEN concat('HOT', pmod(xxhash64(id, 3), 20))"));
    Map<String, Long> heavy =
        spark
            .read()
            .parquet(files)
            .where("product_id NOT LIKE 'P%'")
            .groupBy("product_id")
            .count()
            .collectAsList()
            .stream()
            .collect(Collectors.toMap(row -> row.getString(0), row -> row.getLong(1)));
    check(heavy.size() == 21 && heavy.values().stream().allMatch(n -> n > ROWS / 100), heavy);

    String settings = SETTINGS + ", thresholds.rows = " + ROWS / 100;
    String sampled = settings + ", profile.sample = 0.1";
    String ours = "hotkeys, sample = 0.1";
    Map<String, Runnable> contenders = new LinkedHashMap<>();
    contenders.put(ours, () -> found(Bench.plan(spark, "path", files, sampled), heavy));
    contenders.put(
        "hotkeys, in full", () -> found(Bench.plan(spark, "path", files, settings), heavy));
    contenders.put(TOP_K, () -> approximateTop(spark.read().parquet(files)));
    Map<String, Timing> timings = Bench.race(RUNS, contenders);

    PlanVersion version = Bench.plan(spark, "path", files, sampled);
    int within = 0;
    double worst = 0;
    for (HotKey key : version.hotKeys()) {
      long rows = Objects.requireNonNull(heavy.get(key.key().get(0)));
      within += key.rowsMin() <= rows && rows <= key.rowsMax() ? 1 : 0;
      worst = Math.max(worst, Math.abs((double) key.rows() / (double) rows - 1));
    }
    System.out.printf(
        "%nAs many rows in %s files, with %s keys above 1%% of them%n%n%s%nThe sample read %s and"
            + " found them all. The rows of %s lie within their bounds, and no estimate is off by"
            + " more than %s.%n",
        SAMPLED_FILES,
        heavy.size(),
        table(timings, ours),
        Units.percent(Objects.requireNonNull(version.input().sample()).fraction()),
        within,
        Units.percent(worst));
  }

  private static void found(PlanVersion version, Map<String, Long> heavy) {
    var hot = version.hotKeys().stream().map(key -> key.key().get(0)).collect(Collectors.toSet());
    check(hot.equals(heavy.keySet()), hot);
  }

  private static TextTable table(Map<String, Timing> timings, String ours) {
    TextTable table = new TextTable("METHOD", ">MEDIAN", ">RANGE", ">TIME / HOTKEYS");
    timings.forEach(
        (name, timing) ->
            table.add(
                name,
                Bench.seconds(timing.median()),
                String.format(Locale.ROOT, "%.2f-%.2f s", timing.fastest(), timing.slowest()),
                Units.times(timing.median() / median(timings, ours))));
    return table;
  }

  private static double median(Map<String, Timing> timings, String name) {
    return Objects.requireNonNull(timings.get(name)).median();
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

  /** It is not told of the unknown value. */
  private void plan(String settings) {
    HotKey top = Bench.plan(spark, "path", path, settings).keys().get(0);
    check(top.hot() && top.key().equals(List.of(UNKNOWN)) && top.rows() == unknownRows, top);
  }

  private static void approximateTop(Dataset<Row> events) {
    Row top = events.selectExpr("approx_top_k(product_id, 20)[0].item").head();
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
}
