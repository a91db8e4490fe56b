package dev.hotkeys.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.internal.spark.KeyLineage;
import dev.hotkeys.schema.Input;
import dev.hotkeys.testing.TestSpark;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a version stores about its key. */
class KeyDescriptionTest {

  @Test
  void holdsNoConstantOfTheSourcesQuery() {
    Input input = input("sha2(concat('pepper', string(id)), 256)", "upper(k)");
    assertThat(input.toString()).doesNotContain("pepper");
    assertThat(input.key().get(0).signature()).isEqualTo("upper(k)");
    assertThat(input("'pepper'", "k").toString()).doesNotContain("pepper");
  }

  @Test
  void followsAColumnThatHasNone() {
    assertThat(input("hex(id)", "k").key().get(0).signature()).isEqualTo("hex(id)");
  }

  @Test
  void followsThePaddingThatAJobSeesOnACharColumn(@TempDir Path folder) {
    SparkSession spark = TestSpark.shared();
    spark.sql("CREATE TABLE padded (k CHAR(5)) USING parquet LOCATION '" + folder.toUri() + "'");
    spark.sql("INSERT INTO padded VALUES ('a')");
    LogicalPlan job = spark.table("padded").queryExecution().optimizedPlan();
    Input input = Plans.plan("source.table = padded", "key = k").input();
    spark.sql("DROP TABLE padded");

    assertThat(input.key().get(0).signature())
        .isEqualTo(KeyLineage.signature(KeyLineage.trace(job.output().head(), job).last()))
        .isNotEqualTo("k");
  }

  private static Input input(String column, String key) {
    return Plans.plan(
            Plans.sql("SELECT " + column + " k FROM range(9)"), "key = " + Plans.quoted(key))
        .input();
  }
}
