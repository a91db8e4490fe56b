package dev.hotkeys.schema;

import java.time.LocalDate;
import java.util.zip.CRC32;

/**
 * Names the committed Parquet file of a version, for readers that have no Hudi.
 *
 * @param file relative to the table
 */
public record Manifest(
    int formatVersion,
    String plan,
    LocalDate date,
    String version,
    String file,
    long fileBytes,
    long fileCrc32) {

  public static Manifest of(VersionId id, String file, byte[] content) {
    CRC32 checksum = new CRC32();
    checksum.update(content);
    return new Manifest(
        TableLayout.FORMAT_VERSION,
        id.plan(),
        id.date(),
        id.version(),
        file,
        content.length,
        checksum.getValue());
  }
}
