package dev.hotkeys.source;

import static dev.hotkeys.run.Plans.plan;
import static dev.hotkeys.run.Plans.quoted;
import static dev.hotkeys.run.Plans.refusal;
import static dev.hotkeys.run.Plans.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
  private static final String ROWS =
      "SELECT /*+ COALESCE(1) */ * FROM VALUES ('007', 1), ('007', 2), ('007', 3), ('7', 4),"
          + " ('7', 5), (NULL, 6) t(id, n)";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "json", "csv"})
  void whatSparkWroteIsReadWithNoSettings(String format) {
    Path data = folder.resolve("data");
    TestSpark.shared().sql(ROWS).write().option("header", true).format(format).save(data + "");
    PlanVersion version = plan("key = id, source.path = " + quoted(data));
    assertThat(version.keys())
        .map(key -> key.key().get(0) + " " + key.rows())
        .containsExactly("007 3", "7 2", "null 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "_delta_log/00000000000000000000.json | delta | data source: delta.*--jars",
        ".hoodie/hoodie.properties | hudi | data source: hudi.*--jars",
        "metadata/v1.metadata.json | iceberg | data source: iceberg.*--jars",
        "metadata/00000-9c12d441-03fe-4693-9a96-a0705ddf69c1.gz.metadata.json | iceberg | only its catalog"
      })
  void aTablesFilesAreNeverTakenForPlainParquet(String marker, String format, String message)
      throws IOException {
    write("table/" + marker, "{}");
    write("table/data/n=1/a.parquet", "x");
    assertThat(refusal("key = id, source.path = " + quoted(folder + "/table")))
        .containsPattern(message);
    for (String part :
        List.of("", "/table/data", "/table/data/n=1/a.parquet", "/table/*/*/*.parquet")) {
      assertThat(refusal("key = id, source.path = " + quoted(folder + part)))
          .contains("of the " + format + " table file:" + folder + "/table,");
    }
  }

  @Test
  void anOrdinaryFolderNamedMetadataMakesNoTable() throws IOException {
    write("metadata/orders.metadata.json", "{}");
    write("data/a.csv", "id\n1\n");
    assertThat(plan("key = id, source.path = " + quoted(folder + "/data")).totals().totalRows())
        .isEqualTo(1);
  }

  @Test
  void badDataFailsItsOwnPlanAndTheOthersArePublished() throws IOException {
    Files.writeString(folder.resolve("bad.csv"), "id,n\n1,2\n3\n");
    Path conf =
        Files.writeString(
            folder.resolve("test.conf"),
            "hotkeys { table = %s, plans { bad { key = id, source.path = %s }, good { key = id, %s } } }"
                .formatted(quoted(folder + "/table"), quoted(folder + "/bad.csv"), sql(ROWS)));

    Cli run = Cli.runOnSpark("plan", "--conf", conf);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("bad.csv: Malformed CSV record").doesNotContain("\tat ");
    assertThat(show("good").json().get("total_rows").asLong()).isEqualTo(6);
    assertThat(show("bad").status()).isEqualTo(2);
  }

  private void write(String name, String content) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, content);
  }

  private Cli show(String plan) {
    return Cli.run("show", "--table", folder + "/table", "--plan", plan, "--json");
  }
}
