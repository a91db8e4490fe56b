package dev.hotkeys.profile;

import static dev.hotkeys.run.Plans.plan;
import static dev.hotkeys.run.Plans.quoted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.HotKey;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.TestSpark;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key that lies in a columnar reader's buffers counts as one that an expression computes. */
class ColumnsTest {
  /** Nulls, an unknown value, keys of every short length, and keys around the largest size. */
  private static final String KEY =
      "CASE WHEN id % 11 = 0 THEN null WHEN id % 3 = 0 THEN 'UNKNOWN'"
          + " WHEN id % 500 = 1 THEN repeat('x', int(4095 + id % 7 % 3))"
          + " ELSE left('Größe und Gewicht, noch einmal und länger', int(id % 41)) END k";

  @TempDir private Path folder;

  @ParameterizedTest
  @CsvSource({"parquet, false", "parquet, true", "orc, false"})
  void countsEqualThoseOfAComputedKey(String format, boolean dictionary) {
    Dataset<Row> rows = write(format, dictionary);
    String settings =
        "source { path = %s, format = %s }, payload-bytes = size, row-cost = work"
                .formatted(quoted(folder), format)
            + ", unknown-values = [UNKNOWN, Größe], thresholds.rows = 1";
    PlanVersion direct = plan(settings, "key = k");
    PlanVersion computed = plan(settings, "key = \"concat(k, '')\"");

    assertThat(direct.totals()).isEqualTo(computed.totals());
    assertThat(direct.keys()).hasSize(45).isEqualTo(computed.keys());
    assertThat(direct.totals().unknownRows())
        .isEqualTo(rows.where("k IN ('UNKNOWN', 'Größe')").count());
    assertThat(direct.keys().stream().mapToLong(HotKey::rows).sum())
        .isEqualTo(rows.where("k IS NULL OR octet_length(k) <= 4096").count());
  }

  @ParameterizedTest
  @ValueSource(strings = {"size", "work", "day"})
  void soDoThoseOfNumbersAndDates(String key) {
    Dataset<Row> rows = write("parquet", true);
    String settings =
        "source.path = %s, payload-bytes = size, thresholds.rows = 1".formatted(quoted(folder))
            + ", unknown-values = [\"-1\", \"-01\", \"1969-12-31\"], key = ";
    PlanVersion direct = plan(settings + key);
    PlanVersion computed = plan(settings + quoted("if(work = 99, null, " + key + ")"));

    assertThat(direct.totals()).isEqualTo(computed.totals());
    assertThat(direct.totals().unknownRows()).isPositive();
    assertThat(direct.keys())
        .hasSize((int) rows.select(key).distinct().count())
        .isEqualTo(computed.keys());
  }

  private Dataset<Row> write(String format, boolean dictionary) {
    TestSpark.shared()
        .range(0, 20_000, 1, 2)
        .selectExpr(
            KEY,
            "nullif(id % 50 - 5, 7) size",
            "int(nullif(id % 9 - 1, 2)) work",
            "date_from_unix_date(int(id % 5 - 2)) day")
        .write()
        .mode("overwrite")
        .format(format)
        .option("parquet.enable.dictionary", dictionary)
        .save(folder.toString());
    return TestSpark.shared().read().format(format).load(folder.toString());
  }
}
