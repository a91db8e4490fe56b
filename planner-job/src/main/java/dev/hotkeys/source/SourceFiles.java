package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/** The files behind a source's path. It tells a wrong path from a day that has no files. */
final class SourceFiles {
  private static final Pattern VARIABLE_PART = Pattern.compile("[^/]*[{*?\\[].*");

  private final Configuration hadoop;
  private final FileSystem files;
  private final Setting template;

  private SourceFiles(Configuration hadoop, FileSystem files, Setting template) {
    this.hadoop = hadoop;
    this.files = files;
    this.template = template;
  }

  /** Fails unless the part of the path ahead of any date or wildcard exists. */
  static SourceFiles open(Configuration hadoop, Setting path) {
    Matcher variable = VARIABLE_PART.matcher(path.text());
    String tail = variable.find() ? variable.group().replaceFirst("/+$", "") : "";
    String head = tail.isEmpty() ? path.text() : path.text().substring(0, variable.start());
    try {
      Path fixed = new Path(head.isEmpty() ? "." : head);
      FileSystem files = fixed.getFileSystem(hadoop);
      Path qualified = files.makeQualified(fixed);
      if (!files.exists(qualified)) {
        throw path.refuse(
            qualified + " does not exist",
            "Correct the path; a relative one starts at the working directory");
      }
      String folder = qualified.toString().replaceFirst("/$", "");
      String whole = tail.isEmpty() ? qualified.toString() : folder + "/" + tail;
      return new SourceFiles(hadoop, files, new Setting(whole, path.origin()));
    } catch (IOException | IllegalArgumentException e) {
      throw path.refuse(
          "cannot open " + path.text() + ": " + SparkErrors.summary(e),
          "Give a Hadoop path that this user may read, with its file system on the classpath",
          e);
    }
  }

  /** The session's settings, with the source's options. */
  Configuration hadoop() {
    return hadoop;
  }

  /** The qualified path, with its date and wildcards left in. */
  Setting template() {
    return template;
  }

  /** Any one file with data in it at {@code path}, which may hold wildcards. */
  Optional<Path> anyFile(String path) throws IOException {
    FileStatus[] matches = files.globStatus(new Path(path));
    return matches == null ? Optional.empty() : anyFile(matches);
  }

  /** False too where this user may not look, as is usual above a bucket's granted prefix. */
  boolean hasFolder(Path parent, String name) throws IOException {
    try {
      return files.exists(new Path(parent, name));
    } catch (AccessDeniedException | AccessControlException e) {
      return false;
    }
  }

  /** Whether {@code folder} holds a file whose name matches. */
  boolean hasFile(Path folder, Pattern name) throws IOException {
    try {
      return files.listStatus(folder, file -> name.matcher(file.getName()).matches()).length > 0;
    } catch (AccessDeniedException | AccessControlException e) {
      return false;
    }
  }

  private Optional<Path> anyFile(FileStatus[] entries) throws IOException {
    for (FileStatus entry : entries) {
      Optional<Path> found =
          entry.isDirectory()
              ? anyFile(files.listStatus(entry.getPath(), SourceFiles::isVisible))
              : Optional.of(entry.getPath()).filter(file -> entry.getLen() > 0 && isVisible(file));
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** Spark's rule: it skips markers, checksums and logs, but not a partition such as _day=1. */
  private static boolean isVisible(Path path) {
    String name = path.getName();
    return !name.startsWith(".") && (!name.startsWith("_") || name.contains("="));
  }
}
