package dev.hotkeys.source;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvFormat;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.catalyst.csv.CSVOptions;

/** The lines of a quoted field would each pass for a row if they had enough separators. */
record CsvLayout(Map<String, String> options) implements LayoutCheck.Layout {
  private static final String LAST = "x";

  @Override
  public void check(TextSplit split) throws IOException {
    CSVOptions csv = new CSVOptions(Source.scalaMap(options), false, "UTC");
    CsvParserSettings settings = csv.asParserSettings();
    CsvFormat format = settings.getFormat();
    CsvParser parser = new CsvParser(settings);
    Charset charset = Charset.forName(csv.charset());
    try (var lines = split.lines(csv.lineSeparatorInRead())) {
      for (long number = 1; lines.hasNext(); number++) {
        Text bytes = lines.next();
        String line = new String(bytes.getBytes(), 0, bytes.getLength(), charset);
        if (mayEndInQuotes(line, format) && endsInQuotes(line, format, parser)) {
          throw split.refuse(
              number,
              "ends within a quoted field",
              "Set the reader option multiLine=true, or escape=\\ if quotes are written as \\\", or"
                  + " close the quote");
        }
      }
    }
  }

  /** Spares most lines the parser: a quote that follows ordinary text leaves no field open. */
  private static boolean mayEndInQuotes(String line, CsvFormat format) {
    int last = line.lastIndexOf(format.getQuote());
    if (last <= 0) {
      return last == 0;
    }
    char before = line.charAt(last - 1);
    return before <= ' '
        || before == format.getQuote()
        || before == format.getQuoteEscape()
        || format.getDelimiterString().indexOf(before) >= 0;
  }

  /** An open field swallows one that is put after it. */
  private static boolean endsInQuotes(String line, CsvFormat format, CsvParser parser) {
    try {
      String[] fields = parser.parseLine(line + format.getDelimiterString() + LAST);
      return fields != null && !LAST.equals(fields[fields.length - 1]);
    } catch (TextParsingException leftToTheScan) {
      return false;
    }
  }
}
