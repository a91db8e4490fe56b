package dev.hotkeys.internal.lookup;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.format.SqlLiterals;
import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.format.TableRows;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.VersionId;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** Parses the Parquet file of one version from memory, so that reading it is a single request. */
public final class VersionFile {
  /** More than the largest version needs: 10,000 keys of 4 KiB each, every character escaped. */
  static final int MAX_BYTES = 256 << 20;

  private VersionFile() {}

  /**
   * Fails unless {@code content} is all of the version {@code id}: with a {@link HotKeysException}
   * if its format is a newer one, and otherwise with an {@link IOException}.
   */
  public static PlanVersion parse(VersionId id, byte[] content) throws IOException {
    try {
      List<Map<String, Object>> rows = rows(content);
      TableLayout.checkFormat(
          Integer.parseInt(String.valueOf(rows.get(0).get("format_version"))), id);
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

  private static List<Map<String, Object>> rows(byte[] content) throws IOException {
    // An empty configuration, since loading Hadoop's defaults takes longer than the file.
    var options =
        HadoopReadOptions.builder(new Configuration(false)).usePageChecksumVerification().build();
    List<Map<String, Object>> rows = new ArrayList<>();
    try (ParquetFileReader file = ParquetFileReader.open(inMemory(content), options)) {
      MessageType schema = file.getFileMetaData().getSchema();
      MessageColumnIO columns = new ColumnIOFactory().getColumnIO(schema);
      for (PageReadStore pages; (pages = file.readNextRowGroup()) != null; ) {
        var records = columns.getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          rows.add(values(records.read()));
        }
      }
    }
    return rows;
  }

  /** The columns that are not null, as text. Later releases may add columns of any type. */
  private static Map<String, Object> values(Group record) {
    Map<String, Object> row = new HashMap<>();
    for (int i = 0; i < record.getType().getFieldCount(); i++) {
      if (record.getFieldRepetitionCount(i) > 0) {
        row.put(record.getType().getFieldName(i), record.getValueToString(i, 0));
      }
    }
    return row;
  }

  private static InputFile inMemory(byte[] content) {
    return new InputFile() {
      @Override
      public long getLength() {
        return content.length;
      }

      @Override
      public SeekableInputStream newStream() {
        var channel = new SeekableInMemoryByteChannel(content);
        return new DelegatingSeekableInputStream(Channels.newInputStream(channel)) {
          @Override
          public long getPos() throws IOException {
            return channel.position();
          }

          @Override
          public void seek(long position) throws IOException {
            channel.position(position);
          }
        };
      }
    };
  }
}
