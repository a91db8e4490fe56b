package dev.hotkeys.schema;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;

/**
 * Names a version. A plan's versions are ordered by date first, so a backfill never becomes the
 * newest.
 *
 * @param version the commit's time in UTC, as {@code yyyyMMddHHmmssSSS}
 */
public record VersionId(String plan, LocalDate date, String version)
    implements Comparable<VersionId> {
  public static final DateTimeFormatter VERSION_FORMAT =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS").withZone(ZoneOffset.UTC);

  private static final Comparator<VersionId> ORDER =
      Comparator.comparing(VersionId::plan)
          .thenComparing(VersionId::date)
          .thenComparing(VersionId::version);

  public Instant publishedAt() {
    return VERSION_FORMAT.parse(version, Instant::from);
  }

  @Override
  public int compareTo(VersionId other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return plan + " " + date + " version " + version;
  }
}
