package dev.hotkeys.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.hotkeys.config.Setting;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.csv.CSVOptions;

/**
 * Looks at the start of one CSV or JSON file for the layouts that Spark misreads without an error.
 * Whatever it cannot parse it leaves to the scan.
 */
final class TextLayout {
  private static final int HEAD_BYTES = 1 << 20;

  private final Setting source;
  private final Path file;
  private final Map<String, String> options;
  private final String head;

  /** The names of {@code options} ignore case. */
  TextLayout(SourceFiles files, Path file, Map<String, String> options) {
    this.source = files.template();
    this.file = file;
    this.options = options;
    String encoding = options.getOrDefault("encoding", options.getOrDefault("charset", "UTF-8"));
    head = new String(files.head(file, HEAD_BYTES), Charset.forName(encoding));
  }

  /**
   * Spark reads the first value of a line, or with multiLine of a file, and drops the rest. It also
   * makes one column of id and ID, and fills it from only one of them.
   */
  void checkJson(List<String> declaredNames, boolean caseSensitive) throws IOException {
    Map<String, String> spellings =
        caseSensitive ? new TreeMap<>() : new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    declaredNames.forEach(name -> spellings.put(name, name));
    if (options.containsKey("lineSep")) {
      return;
    }
    try (JsonParser parser = new JsonFactory().createParser(head.replace('\uFEFF', ' '))) {
      int lastLine = 0;
      while (parser.nextToken() != null) {
        int line = parser.currentTokenLocation().getLineNr();
        if (lastLine > 0 && (isMultiLine() || line == lastLine)) {
          throw source.refuse(
              "in %s: a further JSON value starts on line %s, and Spark would skip it"
                  .formatted(file, line),
              "Put one record on each line and leave multiLine off, or put all of a file's records"
                  + " in one array and set the reader option multiLine=true");
        }
        checkNames(parser, spellings);
        lastLine = parser.currentTokenLocation().getLineNr();
      }
    } catch (JsonProcessingException e) {
      // The head may end within a record.
    }
  }

  /** Reads to the end of a record, or of an array of them. */
  private void checkNames(JsonParser parser, Map<String, String> spellings) throws IOException {
    while (!parser.getParsingContext().inRoot()) {
      if (parser.nextToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName();
        String known = spellings.computeIfAbsent(name, first -> first);
        if (!known.equals(name)) {
          throw source.refuse(
              "in %s: line %s spells the field %s as %s, which Spark would read as null"
                  .formatted(file, parser.currentTokenLocation().getLineNr(), known, name),
              "Use one spelling in the files and the schema, or set spark.sql.caseSensitive=true");
        }
        parser.nextToken();
        parser.skipChildren();
      }
    }
  }

  /** The lines of a quoted field would each pass for a row if they had enough separators. */
  void checkCsv() {
    if (isMultiLine() || options.containsKey("lineSep")) {
      return;
    }
    CsvParser parser = csvParser();
    try {
      for (String[] row = parser.parseNext(); row != null; row = parser.parseNext()) {
        if (Arrays.stream(row).anyMatch(field -> field != null && field.contains("\n"))) {
          throw source.refuse(
              "in %s: a quoted field of record %s runs over the end of its line"
                  .formatted(file, parser.getContext().currentRecord()),
              "Set the reader option multiLine=true, or escape=\\ if quotes are written as \\\", or"
                  + " close the quote");
        }
      }
    } catch (TextParsingException e) {
      // The scan meets the same fault, and knows its row.
    }
  }

  /** Whether Spark must make up names, as for the first column of a file from pandas. */
  boolean hasBlankOrRepeatedNames() {
    String[] names = csvParser().parseNext();
    return names != null
        && Arrays.stream(names)
                .filter(name -> name != null && !name.isEmpty())
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .count()
            < names.length;
  }

  private CsvParser csvParser() {
    CsvParserSettings settings =
        new CSVOptions(Source.scalaMap(options), false, "UTC").asParserSettings();
    CsvParser parser = new CsvParser(settings);
    parser.beginParsing(new StringReader(head.replaceAll("\r\n?", "\n")));
    return parser;
  }

  private boolean isMultiLine() {
    return Boolean.parseBoolean(options.get("multiLine"));
  }
}
