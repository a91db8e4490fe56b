package dev.hotkeys.internal.format;

import static com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES;
import static com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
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
    return new Manifest(
        TableLayout.FORMAT_VERSION,
        id.plan(),
        id.date(),
        id.version(),
        file,
        content.length,
        crc32(content));
  }

  /** Fails unless {@code text} is a whole manifest of {@code id}, in a format that we read. */
  public static Manifest parse(VersionId id, byte[] text) throws IOException {
    JsonNode json = PlanJson.MAPPER.readTree(text);
    TableLayout.checkFormat(json.path("format_version").asInt(), id);
    Manifest manifest =
        PlanJson.MAPPER
            .reader(FAIL_ON_NULL_CREATOR_PROPERTIES, FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .treeToValue(json, Manifest.class);
    if (manifest == null
        || manifest.formatVersion < 1
        || !id.equals(new VersionId(manifest.plan, manifest.date, manifest.version))) {
      throw new JsonParseException(null, "its manifest is damaged");
    }
    return manifest;
  }

  /** Whether this is the content that was committed. */
  public boolean describes(byte[] content) {
    return content.length == fileBytes && crc32(content) == fileCrc32;
  }

  private static long crc32(byte[] content) {
    CRC32 checksum = new CRC32();
    checksum.update(content);
    return checksum.getValue();
  }
}
