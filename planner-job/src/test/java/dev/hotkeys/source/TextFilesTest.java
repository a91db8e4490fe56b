package dev.hotkeys.source;

import static dev.hotkeys.run.Plans.plan;
import static dev.hotkeys.run.Plans.quoted;
import static dev.hotkeys.run.Plans.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
          a.json | {"id": 1, "n": {"Id": 1}}~{"ID": 2} |                         | line 2 spells the field id as ID
          a.json | [{"ID": 1}]                        | schema = "id INT"        | spells the field id as ID
          a.json | {"id": 1}~42                       |                          | Mend the file
          a.json | {~"id": 1~}                        |                          | multiLine=true
          a.json | {"id": 1}{"id": 2}                 |                          | further JSON value starts on line 1
          a.json | {"id": 1}~{"id": 2}                | options.multiLine = true | further JSON value starts on line 2
          """)
  void aRowIsNeverLostOrMisread(String name, String lines, String settings, String message)
      throws IOException {
    assertThat(refusal(write(name, lines), "source { " + text(settings) + " }", KEY))
        .containsPattern("in file:\\S+/" + name + ": ")
        .contains(message);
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

  @Test
  void aMisspelledModeDoesNotLetBadRowsThrough() throws IOException {
    assertThat(refusal(write("a.csv", "n,id~1"), "source.options.mode = failfats", KEY))
        .contains("mode cannot be failfats");
  }

  @Test
  void foldersOfOtherDaysAreStillSkipped() throws IOException {
    write("d=2026-07-17/a.json", "{\"id\": 1}~{\"id\": 2}");
    write("d=2026-07-18/a.json", "not JSON");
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
