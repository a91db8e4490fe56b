package dev.hotkeys.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.testing.Cli;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The docs match the product. */
class DocsTest {
  private static final Path ROOT = Path.of(System.getProperty("root.directory"));
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
  private static final Pattern CODE = Pattern.compile("(?s)```(?:java|python)\n(.*?)```");
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:\\$ )?(?:deploy/)?hotkeys ([a-z]+)((?:.*\\\\\n)*.*)");
  private static final Pattern OPTION = Pattern.compile("(?<= )--[a-z-]+");

  private static final String TESTED_CODE =
      Stream.of(".ci", "client/src/test", "planner-job/src/test")
          .flatMap(folder -> files(ROOT.resolve(folder), ".*\\.(java|py)"))
          .map(file -> withoutSpace(read(file)))
          .collect(Collectors.joining());

  static Stream<Path> pages() {
    return Stream.concat(
        Stream.of(ROOT.resolve("README.md"), ROOT.resolve("schemas/FORMAT.md")),
        files(ROOT.resolve("docs"), ".*\\.md"));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(Path page) {
    for (MatchResult link : LINK.matcher(read(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(anchors(target)).as(link.group()).contains(link.group(2));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLineOfExampleCodeIsInATest(Path page) {
    assertThat(
            CODE.matcher(read(page))
                .results()
                .flatMap(block -> block.group(1).lines())
                .filter(line -> !TESTED_CODE.contains(withoutSpace(line.replaceAll("// .*", "")))))
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void commandsAndTheirOptionsExist(Path page) {
    for (MatchResult command : COMMAND.matcher(read(page)).results().toList()) {
      List<String> options =
          OPTION.matcher(command.group(2)).results().map(MatchResult::group).toList();
      if (!options.isEmpty()) {
        String help = Cli.run(command.group(1), "--help").out();
        assertThat(help).startsWith("Usage: hotkeys " + command.group(1)).contains(options);
      }
    }
  }

  private static List<String> anchors(Path page) {
    return read(page)
        .lines()
        .filter(line -> line.startsWith("#"))
        .map(line -> line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .map(anchor -> anchor.toLowerCase(java.util.Locale.ROOT))
        .toList();
  }

  private static String withoutSpace(String code) {
    return code.replaceAll("\\s", "");
  }

  private static Stream<Path> files(Path folder, String name) {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(file -> file.toString().matches(name)).toList().stream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
