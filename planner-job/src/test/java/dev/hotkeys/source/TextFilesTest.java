package dev.hotkeys.source;

import static dev.hotkeys.run.Plans.DAY;
import static dev.hotkeys.run.Plans.plan;
import static dev.hotkeys.run.Plans.quoted;
import static dev.hotkeys.run.Plans.refusal;
import static dev.hotkeys.run.Plans.settings;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.run.Outcome;
import dev.hotkeys.run.Planner;
import dev.hotkeys.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** CSV and JSON as people save them. In the tables, ~ ends a line. */
class TextFilesTest {
  private static final String KEY = "key = id, payload-bytes = 1";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.csv  | ,ID~0,007~~1,007~2,7                            |
          a.csv  | id;n~007;1~007;2~;~7;3                          | options { sep = ";", mode = DROPMALFORMED }
          a.csv  | \uFEFFid,n~007,"a~b,c"~007,2~7,3                | options.multiline = true
          a.csv  | id,d~007,20260717~007,2026-07-17 09:00~,~7,2026-07-17~8,2026-07-18~sum,4 | date-column = d, filter = "id <> 'sum'"
          a.csv  | id,n~007,5" disk~007,""~7,"a,""b"", "           |
          a.json | {"id": "007"},~{'id': '007'},~{"id": "7"}       |
          a.json | [{"id": "007"},~{"id": "007"},~{"id": 7}]       | options.multiLine = true
          """)
  void aFileIsReadAsItWasMeant(String name, String lines, String settings) throws IOException {
    assertThat(plan(write(name, lines), "source { " + text(settings) + " }", KEY).keys())
        .map(key -> key.label() + " " + key.rows())
        .containsExactly("'007' 2", "'7' 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.csv  | id,n~1,"a~b,c"                     |                          | multiLine=true
          a.csv  | id,n~"a \\"b\\" c",1               |                          | escape=\\
          a.csv  | id,n~1,2~,                         |                          | separators and no values
          a.csv  | id,d~1,2026-07-17~2,17/07/2026     | date-column = d          | no date in '17/07/2026'
          a.csv  | id,d~1,2026-07-17~2,x,2026-07-17   | date-column = d          | 2,x,2026-07-17
          a.csv  | id,n~1,y~2,x,y                     | filter = "n = 'y'"       | 2,x,y
          a.csv  | id,d~1,17.07.2026                  | schema = "id INT, d DATE" | dateFormat
          a.json | {"id": 1, "d": 1784246400}         | date-column = d          | no date in '1784246400'
          a.json | {"id": 1, "n": "x"}                | schema = "id INT, n INT" | Mend the file
          a.json | {"id": 1}~{"ID": 2}                |                          | spells the field
          a.json | {"id": 1, "n": [{"Id": 1}]}        | schema = "id INT, n ARRAY<STRUCT<id: INT>>" | line 1 spells the field id as Id
          a.json | {"id": 1},{"id": 2}                |                          | line 1 has more after
          a.json | {'id': 1} {'id': 2}                |                          | line 1 has more after
          a.csv  | id,n~1,"a ""b""~c,d"               |                          | line 2 ends within a quoted
          a.json | [{"ID": 1}]                        | schema = "id INT"        | spells the field id as ID
          a.json | {"id": 1}~42                       |                          | Mend the file
          a.json | {~"id": 1~}                        |                          | multiLine=true
          a.json | {"id": 1}{"id": 2}                 |                          | line 1 has more after
          a.json | {"id": 1}~{"id": 2}                | options.multiLine = true | line 2 has more after
          """)
  void aRowIsNeverLostOrMisread(String name, String lines, String settings, String message)
      throws IOException {
    String refusal = refusal(write(name, lines), "source { " + text(settings) + " }", KEY);
    assertThat(refusal).contains(message);
    // The parsers of Spark 3.5 name a file only if its first record is at fault.
    if (!(TestSpark.shared().version().startsWith("3.") && refusal.contains("Mend the file"))) {
      assertThat(refusal).containsPattern("in file:\\S+/" + name + ": ");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id;n~1;2           | delimiter=";"
          Sales~id,n~1,2     | title above the header
          n, id~1, 2         | ignoreLeadingWhiteSpace
          """)
  void aHeaderThatHidesTheKeyIsExplained(String lines, String message) throws IOException {
    assertThat(refusal(write("a.csv", lines), KEY)).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          csv  | id,n | 1,2       | 1,"a~b,c"          | ends within a quoted field
          json | ``   | {"id": 1} | {"id": 1}{"id": 2} | has more after the first JSON value
          json | ``   | {"id": 1} | {"ID": 1}          | spells the field id as ID
          """)
  void aFaultIsFoundInAnySplitOfAnyFile(
      String format, String header, String row, String fault, String message) throws IOException {
    String rows = header + "~" + (row + "~").repeat(100);
    write("in/a." + format, rows);
    write("in/b c." + format, rows + fault + "~" + row);
    SparkSession spark = TestSpark.fresh();
    spark.conf().set("spark.sql.files.maxPartitionBytes", rows.length() / 2);
    // No row meets the filter, and the files are checked all the same.
    String source =
        "source { path = %s, schema = \"id STRING, n STRING\", filter = \"id = 'none'\" }"
            .formatted(quoted(folder + "/in"));

    Outcome outcome = Planner.plan(spark, settings(source, KEY), DAY);

    assertThat(((Outcome.Failed) outcome).cause())
        .hasMessageMatching(
            ".*/b%20c\\." + format + ": line \\d+ after byte \\d+ " + message + ".*");
  }

  @Test
  void aMisspelledModeDoesNotLetBadRowsThrough() throws IOException {
    assertThat(refusal(write("a.csv", "n,id~1"), "source.options.mode = failfats", KEY))
        .contains("mode cannot be failfats");
  }

  @Test
  void foldersOfOtherDaysAreStillSkipped() throws IOException {
    write("d=2026-07-17/a.json", "{\"id\": 1}~{\"id\": 2}");
    write("d=2026-07-18/a.json", "{}{} not JSON");
    String source = "source { path = %s, schema = \"id INT, d DATE\" }".formatted(quoted(folder));
    for (String day : new String[] {"date-column = d", "filter = \"d = '{date}' AND id > 0\""}) {
      assertThat(plan(source, "source." + day, KEY).totals().totalRows()).isEqualTo(2);
    }
  }

  private static String text(String settings) {
    return settings == null ? "" : settings;
  }

  private String write(String name, String lines) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    return "source.path = " + quoted(Files.writeString(file, lines.replace("~", "\r\n")));
  }
}
