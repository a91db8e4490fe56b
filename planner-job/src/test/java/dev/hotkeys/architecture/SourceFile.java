package dev.hotkeys.architecture;

import dev.hotkeys.testing.Docs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A main source file of one of the modules. */
record SourceFile(String module, String name, String packageName, String text) {
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
  private static final Pattern TYPE =
      Pattern.compile("(dev\\.hotkeys(?:\\.[a-z]\\w*)*)\\.([A-Z]\\w*)");

  /** A reference to one of our types. */
  record Reference(String packageName, String type) {}

  static List<SourceFile> of(String... modules) {
    List<SourceFile> sources = new ArrayList<>();
    for (String module : modules) {
      try (Stream<Path> files = Files.walk(Docs.ROOT.resolve(module + "/src/main/java"))) {
        files
            .filter(file -> file.toString().endsWith(".java"))
            .forEach(file -> sources.add(read(module, file)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return sources;
  }

  boolean isPackageInfo() {
    return name.equals("package-info");
  }

  /** The types that its code imports or names in full. Comments and strings do not count. */
  Stream<Reference> references() {
    String code = text.replaceAll("(?s)\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|/\\*.*?\\*/|//[^\\n]*", "");
    return TYPE.matcher(code).results().map(found -> new Reference(found.group(1), found.group(2)));
  }

  private static SourceFile read(String module, Path file) {
    String text = Docs.read(file);
    return new SourceFile(
        module,
        file.getFileName().toString().replace(".java", ""),
        PACKAGE.matcher(text).results().findFirst().orElseThrow().group(1),
        text);
  }
}
