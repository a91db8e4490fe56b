package dev.hotkeys.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.catalyst.json.CreateJacksonParser;
import org.apache.spark.sql.catalyst.json.JSONOptionsInRead;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Spark reads the first value of a line, or with multiLine of a file, and drops the rest. It also
 * makes one column of id and ID, and fills it from only one of them.
 *
 * @param columns those that must be spelled one way only
 * @param strict whether to refuse text after a record even if it is no JSON
 */
record JsonLayout(Map<String, String> options, StructType columns, boolean strict)
    implements LayoutCheck.Layout {

  /** The fields of a struct, under their own names and in lower case. */
  private record Field(String name, Map<String, Field> fields) {
    static Map<String, Field> of(DataType type) {
      if (type instanceof ArrayType array) {
        return of(array.elementType());
      }
      Map<String, Field> fields = new HashMap<>();
      if (type instanceof StructType struct) {
        for (StructField column : struct.fields()) {
          Field field = new Field(column.name(), of(column.dataType()));
          fields.put(column.name(), field);
          fields.putIfAbsent(column.name().toLowerCase(Locale.ROOT), field);
        }
      }
      return fields;
    }
  }

  @Override
  public void check(TextSplit split) throws IOException {
    var json = new JSONOptionsInRead(Source.scalaMap(options), "UTC", "");
    JsonFactory factory = json.buildJsonFactory();
    Option<String> encoding = json.encoding();
    Map<String, Field> fields = Field.of(columns);
    if (json.multiLine()) {
      try (InputStream in = split.whole();
          JsonParser parser =
              encoding.isDefined()
                  ? CreateJacksonParser.inputStream(encoding.get(), factory, in)
                  : factory.createParser(in)) {
        checkRecord(parser, fields, split, 0);
      }
      return;
    }
    try (var lines = split.lines(json.lineSeparatorInRead())) {
      for (long before = 0; lines.hasNext(); before++) {
        Text line = withoutFinalComma(lines.next());
        try (JsonParser parser =
            encoding.isDefined()
                ? CreateJacksonParser.text(encoding.get(), factory, line)
                : CreateJacksonParser.text(factory, line)) {
          checkRecord(parser, fields, split, before);
        } catch (CharConversionException leftToTheScan) {
          // Jackson could not tell the line's encoding.
        }
      }
    }
  }

  private void checkRecord(
      JsonParser parser, Map<String, Field> fields, TextSplit split, long linesBefore)
      throws IOException {
    try {
      JsonToken first = parser.nextToken();
      if (first == null || !first.isStructStart()) {
        return;
      }
      checkNames(parser, fields, split, linesBefore);
    } catch (JsonProcessingException | CharacterCodingException leftToTheScan) {
      return;
    }
    if (hasMore(parser)) {
      throw split.refuse(
          linesBefore + parser.currentLocation().getLineNr(),
          "has more after the first JSON value, and Spark would skip it",
          "Put one record on each line and leave multiLine off, or put all of a file's records in"
              + " one array and set the reader option multiLine=true");
    }
  }

  private boolean hasMore(JsonParser parser) throws IOException {
    try {
      return parser.nextToken() != null;
    } catch (JsonProcessingException | CharacterCodingException noJson) {
      return strict;
    }
  }

  /** Reads to the end of the value that the parser is at. */
  private static void checkNames(
      JsonParser parser, Map<String, Field> fields, TextSplit split, long linesBefore)
      throws IOException {
    if (fields.isEmpty() || !parser.currentToken().isStructStart()) {
      parser.skipChildren();
      return;
    }
    while (!parser.nextToken().isStructEnd()) {
      Map<String, Field> inner = fields;
      if (parser.currentToken() == JsonToken.FIELD_NAME) {
        String name = parser.currentName();
        Field field = fields.get(fields.containsKey(name) ? name : name.toLowerCase(Locale.ROOT));
        if (field != null && !field.name().equals(name)) {
          throw split.refuse(
              linesBefore + parser.currentLocation().getLineNr(),
              "spells the field %s as %s, which Spark would read as null"
                  .formatted(field.name(), name),
              "Use one spelling in the files and the schema, or set spark.sql.caseSensitive=true");
        }
        inner = field == null ? Map.of() : field.fields();
        parser.nextToken();
      }
      checkNames(parser, inner, split, linesBefore);
    }
  }

  /** The lines of an array, which end with a comma, lose nothing. */
  private static Text withoutFinalComma(Text line) {
    int last = line.getLength() - 1;
    if (last >= 0 && line.getBytes()[last] == ',') {
      line.getBytes()[last] = ' ';
    }
    return line;
  }
}
