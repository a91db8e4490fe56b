package dev.hotkeys.internal.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.time.LocalDate;

/** The JSON form of our records: snake-case names, ISO dates, unknown fields ignored. */
public final class PlanJson {
  private static final String TOTALS = "totals";

  public static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
          .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
          .registerModule(
              new SimpleModule()
                  .addSerializer(LocalDate.class, ToStringSerializer.instance)
                  .addDeserializer(LocalDate.class, new DateDeserializer()));

  private PlanJson() {}

  /** A version as {@code --json} prints it, with its totals at the top level. */
  public static ObjectNode toJson(PlanVersion version) {
    ObjectNode json = MAPPER.createObjectNode();
    json.put("format_version", TableLayout.FORMAT_VERSION);
    JsonNode nested = MAPPER.valueToTree(version);
    for (var field : nested.properties()) {
      if (field.getKey().equals(TOTALS)) {
        json.setAll((ObjectNode) field.getValue());
      } else {
        json.set(field.getKey(), field.getValue());
      }
    }
    return json;
  }

  public static PlanVersion fromJson(ObjectNode json) throws JsonProcessingException {
    ObjectNode nested = MAPPER.createObjectNode();
    nested.setAll(json);
    nested.set(TOTALS, json);
    return MAPPER.treeToValue(nested, PlanVersion.class);
  }

  private static final class DateDeserializer extends JsonDeserializer<LocalDate> {
    @Override
    public LocalDate deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      return LocalDate.parse(parser.getText());
    }
  }
}
