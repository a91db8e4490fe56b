package dev.hotkeys.internal.lookup;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.format.TableRows;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Parses the Parquet file of one version from memory, so that reading it is a single request. */
public final class VersionFile {
  /** Above the largest plan: 10,000 keys of 4 KiB each, every character escaped. */
  static final int MAX_BYTES = 256 << 20;

  private VersionFile() {}

  /**
   * Fails unless {@code content} is all of the version {@code id}: with a {@link HotKeysException}
   * if its format is a newer one, and otherwise with an {@link IOException}.
   */
  public static PlanVersion parse(VersionId id, byte[] content) throws IOException {
    try {
      List<Map<String, Object>> rows = PlainParquet.rows(content);
      if (rows.get(0).get("format_version") instanceof Integer format) {
        TableLayout.checkFormat(format, id);
      }
      PlanVersion version = TableRows.fromRows(rows);
      if (!version.id().equals(id)) {
        throw new IOException("its file holds " + version.id());
      }
      // Format 1 does not require a writer to have hidden them.
      return SqlLiterals.hideSecrets(version);
    } catch (HotKeysException newerFormat) {
      throw newerFormat;
    } catch (JsonProcessingException | RuntimeException e) {
      // The exception's message may quote a key.
      throw new IOException("its file is damaged (" + e.getClass().getSimpleName() + ")");
    }
  }
}
