package dev.hotkeys.schema;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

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

  /** The latest date that a version published at this time may have: tomorrow, in UTC. */
  public static LocalDate latestDate(Instant publication) {
    return LocalDate.ofInstant(publication, ZoneOffset.UTC).plusDays(1);
  }

  /** The current one of a plan's versions: the newest that is not {@link #misdated}. */
  public static Optional<VersionId> current(Stream<VersionId> newestFirst) {
    return newestFirst.filter(id -> !id.misdated()).findFirst();
  }

  /**
   * Whether its date is after the {@link #latestDate} for its publication, as a mistyped year is.
   */
  public boolean misdated() {
    // Compared as text, since the digits in a file's name need not be a valid time.
    return DateTimeFormatter.BASIC_ISO_DATE.format(date.minusDays(1)).compareTo(version) > 0;
  }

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
