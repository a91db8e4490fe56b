package dev.hotkeys.internal.format;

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
    int format = json.path("format_version").asInt();
    TableLayout.checkFormat(format, id);
    JsonNode file = json.path("file");
    JsonNode bytes = json.path("file_bytes");
    JsonNode checksum = json.path("file_crc32");
    if (format < 1
        || !json.path("plan").asText().equals(id.plan())
        || !json.path("date").asText().equals(id.date().toString())
        || !json.path("version").asText().equals(id.version())
        || !file.isTextual()
        || !bytes.isIntegralNumber()
        || !checksum.isIntegralNumber()) {
      throw new JsonParseException(null, "its manifest is damaged");
    }
    return new Manifest(
        format,
        id.plan(),
        id.date(),
        id.version(),
        file.asText(),
        bytes.asLong(),
        checksum.asLong());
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
