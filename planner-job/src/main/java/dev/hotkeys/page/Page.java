package dev.hotkeys.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.mustachejava.DefaultMustacheFactory;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.PlanJson;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * One HTML file with its styles, charts and data inside, which loads nothing from anywhere.
 *
 * <p>A page named {@code /dev/hotkeys/x/y} is two resources. {@code y.mustache} is the body, which
 * escapes every {@code {{value}}} of the model. {@code y.js} draws the charts, with what {@code
 * frame.js} offers: {@code page.data}, {@code page.chart} and {@code page.tooltip}.
 */
public record Page(String html) {
  private static final String FRAME = "/dev/hotkeys/page/frame";
  private static final String ECHARTS =
      "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

  /**
   * Fills a page in.
   *
   * @param model records, maps and lists, for the template
   * @param chartData the same, for the script, which sees records' fields in snake case
   */
  public static Page render(String name, String title, Object model, Object chartData) {
    JsonNode data = PlanJson.MAPPER.valueToTree(chartData);
    return new Page(
        fill(
            FRAME,
            Map.of(
                "title", title,
                "style", resource(FRAME + ".css"),
                "body", fill(name, model),
                // With no '<' in it, no text can end the element or open a comment.
                "data", data.toString().replace("<", "\\u003c"),
                "library", resource(ECHARTS),
                "script", resource(FRAME + ".js") + resource(name + ".js"))));
  }

  public void write(Path file) {
    try {
      Path folder = file.toAbsolutePath().getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.write(file, html.getBytes(UTF_8));
    } catch (IOException e) {
      throw HotKeysException.badInput(
          "Cannot write the page to " + file, "Name a file in a folder that you can write to", e);
    }
  }

  /**
   * Refuses a name that does not end in .html, so that a mistyped argument overwrites no other
   * file.
   */
  public static void checkName(String option, @Nullable Path file) {
    if (file != null && !file.toString().matches("(?is).*\\.html?")) {
      throw HotKeysException.badInput(
          option + " would write over " + file, "Give it a file name that ends in .html");
    }
  }

  private static String fill(String name, Object model) {
    return new DefaultMustacheFactory()
        .compile(new StringReader(resource(name + ".mustache")), name)
        .execute(new StringWriter(), model)
        .toString();
  }

  private static String resource(String name) {
    try {
      return IOUtils.resourceToString(name.substring(1), UTF_8, Page.class.getClassLoader());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
