package dev.hotkeys.lookup;

import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.TableRows;
import dev.hotkeys.schema.VersionId;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Parses the Parquet file of one version from memory, so that reading it is a single request. */
public final class VersionFile {
  /** Above the largest plan: 10,000 keys of 4 KiB each, every character escaped. */
  static final int MAX_BYTES = 256 << 20;

  private VersionFile() {}

  /** Fails unless {@code content} is all of the version {@code id}. */
  public static PlanVersion parse(VersionId id, byte[] content, Configuration hadoop)
      throws IOException {
    PlanVersion version = TableRows.fromRows(rows(content, hadoop));
    if (!version.id().equals(id)) {
      throw new IOException("its file holds " + version.id());
    }
    return version;
  }

  /** As {@link #parse}, for a file that has no manifest to vouch for it. */
  public static void verify(VersionId id, byte[] content, Configuration hadoop) throws IOException {
    parse(id, content, hadoop);
  }

  private static List<Map<String, Object>> rows(byte[] content, Configuration hadoop)
      throws IOException {
    var options = HadoopReadOptions.builder(hadoop).usePageChecksumVerification(true).build();
    try (ParquetFileReader file = ParquetFileReader.open(new InMemory(content), options)) {
      MessageType schema =
          new MessageType(
              "version",
              file.getFileMetaData().getSchema().getFields().stream()
                  .filter(column -> column.isPrimitive() && !column.getName().startsWith("_"))
                  .toList());
      file.setRequestedSchema(schema);
      List<Map<String, Object>> rows = new ArrayList<>();
      for (PageReadStore pages = file.readNextRowGroup();
          pages != null;
          pages = file.readNextRowGroup()) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          rows.add(row(records.read()));
        }
      }
      return rows;
    }
  }

  private static Map<String, Object> row(Group record) {
    Map<String, Object> row = new HashMap<>();
    List<Type> columns = record.getType().getFields();
    for (int i = 0; i < columns.size(); i++) {
      if (record.getFieldRepetitionCount(i) > 0) {
        row.put(
            columns.get(i).getName(),
            switch (columns.get(i).asPrimitiveType().getPrimitiveTypeName()) {
              case INT32 -> record.getInteger(i, 0);
              case INT64 -> record.getLong(i, 0);
              case BOOLEAN -> record.getBoolean(i, 0);
              default -> record.getValueToString(i, 0);
            });
      }
    }
    return row;
  }

  private static final class InMemory implements InputFile {
    private final byte[] content;

    InMemory(byte[] content) {
      this.content = content;
    }

    @Override
    public long getLength() {
      return content.length;
    }

    @Override
    public SeekableInputStream newStream() {
      ByteArrayInputStream bytes = new ByteArrayInputStream(content);
      return new DelegatingSeekableInputStream(bytes) {
        @Override
        public long getPos() {
          return (long) content.length - bytes.available();
        }

        @Override
        public void seek(long position) throws IOException {
          bytes.reset();
          bytes.skipNBytes(position);
        }
      };
    }

    @Override
    public String toString() {
      return "the version's file";
    }
  }
}
