package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/**
 * The files behind a source's path. It tells a wrong path from a day that has no files.
 *
 * @param hadoop the session's settings, with the source's options
 * @param template the qualified path, with its date and wildcards left in
 */
record SourceFiles(Configuration hadoop, FileSystem files, Setting template) {
  private static final Pattern VARIABLE_PART = Pattern.compile("[^/]*[{*?\\[].*");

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

  /**
   * Up to two files with data in them at {@code path}, which may hold wildcards. The day's own come
   * first, so that a fault in another day's is not looked at, and then the largest.
   */
  List<FileStatus> someFiles(String path, LocalDate day) throws IOException {
    Pattern date = Pattern.compile(day.toString().replace("-", "-?"));
    Comparator<FileStatus> order =
        Comparator.comparing((FileStatus entry) -> date.matcher(entry.getPath().getName()).find())
            .thenComparing(FileStatus::getLen)
            .thenComparing(FileStatus::getPath)
            .reversed();
    List<FileStatus> found = new ArrayList<>();
    collect(
        ArrayUtils.nullToEmpty(files.globStatus(new Path(path)), FileStatus[].class), order, found);
    return found;
  }

  /** Also false where this user may not look, as is usual above a bucket's granted prefix. */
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

  private void collect(FileStatus[] entries, Comparator<FileStatus> order, List<FileStatus> found)
      throws IOException {
    Arrays.sort(entries, order);
    for (int i = 0; i < entries.length && found.size() < 2; i++) {
      Path path = entries[i].getPath();
      if (entries[i].isDirectory()) {
        collect(files.listStatus(path, SourceFiles::isVisible), order, found);
      } else if (entries[i].getLen() > 0 && isVisible(path)) {
        found.add(entries[i]);
      }
    }
  }

  /** Spark's rule: it skips markers, checksums and logs, but not a partition such as _day=1. */
  private static boolean isVisible(Path path) {
    String name = path.getName();
    return !name.startsWith(".") && (!name.startsWith("_") || name.contains("="));
  }
}
