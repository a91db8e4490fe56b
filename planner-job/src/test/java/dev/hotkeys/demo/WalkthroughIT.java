package dev.hotkeys.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.testing.Cli;
import dev.hotkeys.testing.PlannerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the commands of docs/walkthrough.md, as they stand there. */
@Tag("slow")
class WalkthroughIT {
  private static final String PROMPT = "$ deploy/hotkeys ";

  @Test
  void diagnosePrintsAPlanThatVerifyPasses(@TempDir Path folder) throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("root.directory"), "docs/walkthrough.md"));
    List<String> ran = new ArrayList<>();
    String last = "";
    for (String line :
        page.replace("\\\n", "").lines().filter(it -> it.startsWith(PROMPT)).toList()) {
      String[] words = StringUtils.split(line.substring(PROMPT.length()));
      Cli result = new PlannerProcess().directory(folder).run((Object[]) words);
      assertThat(result.status()).as(line + "\n" + result.out() + result.err()).isZero();
      ran.add(words[0]);
      last = result.out();
      if (words[0].equals("diagnose")) {
        assertThat(last).contains("Verdict: key skew");
        String block = StringUtils.substringBetween(last, "\n    hotkeys {\n", "\n    }\n");
        Files.writeString(folder.resolve("hotkeys.conf"), "hotkeys {\n" + block + "\n}\n");
        Path job = folder.resolve("walk/job.sql");
        String marked =
            page.lines().filter(it -> it.startsWith("SELECT /*+")).findAny().orElseThrow();
        Files.writeString(job, Files.readString(job).replaceFirst("(?m)^SELECT .*", marked));
      }
    }
    assertThat(ran).containsExactly("demo", "diagnose", "plan", "verify");
    assertThat(last).contains("rewrote the left outer join", "PASSED: The rows are the same.");
  }
}
