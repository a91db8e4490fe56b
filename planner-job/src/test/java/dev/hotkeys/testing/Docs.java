package dev.hotkeys.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.internal.format.PlanJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The examples in the project's pages. */
public final class Docs {
  public static final Path ROOT = Path.of(System.getProperty("root.directory"));

  private Docs() {}

  /** A file's text. A relative path starts at the project's root. */
  public static String read(Path file) {
    try {
      return Files.readString(ROOT.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The page's fenced blocks whose language matches a pattern. */
  public static List<String> blocks(Path page, String language) {
    return Pattern.compile("(?s)```(?:" + language + ")\n(.*?)```")
        .matcher(read(page))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  /** Real output has every field of the page's JSON example, whatever its value. */
  public static void assertHasFields(JsonNode actual, String page) {
    try {
      assertHasFields(actual, PlanJson.MAPPER.readTree(blocks(Path.of(page), "json").get(0)));
    } catch (JsonProcessingException e) {
      throw new AssertionError("The example in " + page + " is not JSON", e);
    }
  }

  private static void assertHasFields(JsonNode actual, JsonNode example) {
    for (var field : example.properties()) {
      assertThat(actual.fieldNames()).toIterable().contains(field.getKey());
      assertHasFields(actual.get(field.getKey()), field.getValue());
    }
    if (example.has(0)) {
      assertHasFields(actual.path(0), example.get(0));
    }
  }
}
