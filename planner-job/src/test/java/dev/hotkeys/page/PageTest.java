package dev.hotkeys.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.internal.format.PlanJson;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageTest {
  private static final String MARKUP = "</script><!--<b>é{{title}}";

  record Model(String text) {}

  private final Page page =
      Page.render("/dev/hotkeys/page/sample", MARKUP, new Model(MARKUP), new Model(MARKUP));

  @Test
  void textStaysText() throws IOException {
    assertThat(page.html())
        .contains("<p>&lt;/script&gt;&lt;!--&lt;b&gt;é{{title}}</p>")
        .doesNotContain("<!--<b>");
    assertThat(StringUtils.countMatches(page.html(), "</script")).isEqualTo(3);
    String data = StringUtils.substringBetween(page.html(), "id=\"page-data\">", "</script>");
    assertThat(PlanJson.MAPPER.readTree(data).get("text").asText()).isEqualTo(MARKUP);
  }

  @Test
  void holdsItsLibraryAndScript() {
    assertThat(page.html())
        .contains(".echarts=", "document.title = page.data.text;")
        .doesNotContain("<script src", "<link ");
  }

  @Test
  void writesIntoANewFolderButNotOverOne(@TempDir Path folder) {
    page.write(folder.resolve("new/page.html"));
    assertThat(folder.resolve("new/page.html")).content(UTF_8).isEqualTo(page.html());
    assertThatThrownBy(() -> page.write(folder)).hasMessageContaining("Cannot write the page");
  }
}
