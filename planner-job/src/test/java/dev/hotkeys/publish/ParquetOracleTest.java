package dev.hotkeys.publish;

import static dev.hotkeys.benchmarks.table.Versions.DAY;
import static dev.hotkeys.benchmarks.table.Versions.PLAN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.HotKey;
import dev.hotkeys.benchmarks.table.LocalTable;
import dev.hotkeys.benchmarks.table.Versions;
import dev.hotkeys.internal.format.PlanJson;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the client's small Parquet reader against Spark's. */
class ParquetOracleTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7, 8, 9, 10_000})
  void bothReadTheSameKeys(int count) throws IOException {
    Random random = new Random(count);
    List<HotKey> keys = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      // Long enough that the largest plan's keys take several pages.
      List<String> key = List.of(i + "é".repeat(random.nextInt(300)));
      long n = random.nextLong(Long.MAX_VALUE);
      keys.add(new HotKey(key, n, 1, 2, 3, 4, 5, 6, 7, 8, 9, -n, random.nextBoolean(), i, 2, ""));
    }
    LocalTable table = new LocalTable(folder);
    PlanVersion published = table.publish(Versions.version(PLAN, DAY, keys));

    List<JsonNode> spark = new ArrayList<>();
    for (String row :
        TestSpark.shared()
            .read()
            .parquet(table.dataFile(published).toString())
            .where("position > 0")
            .selectExpr(
                "from_json(key, 'array<string>') AS key",
                "`rows`",
                "rows_min",
                "rows_max",
                "bytes",
                "bytes_min",
                "bytes_max",
                "cost",
                "cost_min",
                "cost_max",
                "partner_rows",
                "partner_bytes",
                "hot",
                "salts",
                "partner_salts",
                "reason")
            .toJSON()
            .collectAsList()) {
      spark.add(PlanJson.MAPPER.readTree(row));
    }

    assertThat(spark.stream().map(row -> PlanJson.MAPPER.convertValue(row, HotKey.class)))
        .isEqualTo(keys)
        .isEqualTo(table.readAll().get(0).keys());
  }
}
