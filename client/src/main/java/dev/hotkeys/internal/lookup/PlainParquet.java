package dev.hotkeys.internal.lookup;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.plain.BinaryPlainValuesReader;
import org.apache.parquet.column.values.plain.BooleanPlainValuesReader;
import org.apache.parquet.column.values.plain.PlainValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesReader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;

/**
 * Walks the pages of the Parquet that the planner writes: flat columns, plain-encoded and gzipped,
 * with checksums. Parquet's library decodes the footer, the page headers and the values. Its file
 * reader is left out because it loads a thousand classes, which doubles a job's first lookup.
 */
final class PlainParquet {
  private static final int TRAILER_BYTES = 8;
  private static final Set<Type> TYPES =
      Set.of(Type.BOOLEAN, Type.INT32, Type.INT64, Type.BYTE_ARRAY);

  private PlainParquet() {}

  /** The rows, without nulls and without Hudi's own columns. Every page is checked. */
  static List<Map<String, Object>> rows(byte[] file) throws IOException {
    int end = file.length - TRAILER_BYTES;
    int footerBytes = ByteBuffer.wrap(file).order(LITTLE_ENDIAN).getInt(end);
    require(footerBytes > 0 && footerBytes < end, "has no footer");
    FileMetaData footer = Util.readFileMetaData(from(file, end - footerBytes));
    Set<String> optional = new HashSet<>();
    for (SchemaElement column : footer.getSchema()) {
      if (column.getRepetition_type() == FieldRepetitionType.OPTIONAL) {
        optional.add(column.getName());
      }
    }
    List<Map<String, Object>> rows = new ArrayList<>();
    for (RowGroup group : footer.getRow_groups()) {
      require(group.getNum_rows() <= file.length, "claims more rows than it has bytes");
      List<Map<String, Object>> groupRows = new ArrayList<>();
      for (int i = 0; i < group.getNum_rows(); i++) {
        groupRows.add(new HashMap<>(64));
      }
      for (ColumnChunk chunk : group.getColumns()) {
        ColumnMetaData column = chunk.getMeta_data();
        String name = column.getPath_in_schema().get(0);
        if (column.getPath_in_schema().size() == 1 && TYPES.contains(column.getType())) {
          readColumn(file, column, optional.contains(name), groupRows);
        }
      }
      rows.addAll(groupRows);
    }
    return rows;
  }

  private static void readColumn(
      byte[] file, ColumnMetaData column, boolean optional, List<Map<String, Object>> rows)
      throws IOException {
    String name = column.getPath_in_schema().get(0);
    InputStream pages = from(file, Math.toIntExact(column.getData_page_offset()));
    for (int row = 0; row < rows.size(); ) {
      PageHeader header = Util.readPageHeader(pages);
      byte[] page = pages.readNBytes(header.getCompressed_page_size());
      CRC32 checksum = new CRC32();
      checksum.update(page);
      require(header.getCrc() == (int) checksum.getValue(), "has a damaged page in " + name);
      require(
          header.isSetData_page_header()
              && header.getData_page_header().getEncoding() == Encoding.PLAIN
              && column.getCodec() == CompressionCodec.GZIP,
          "is not encoded as the planner encodes it");
      int count = header.getData_page_header().getNum_values();
      if (!name.startsWith("_")) {
        try (InputStream plain = new GZIPInputStream(from(page, 0))) {
          var values = ByteBufferInputStream.wrap(ByteBuffer.wrap(plain.readAllBytes()));
          readPage(values, name, column.getType(), optional, rows.subList(row, row + count));
        }
      }
      row += count;
    }
  }

  private static void readPage(
      ByteBufferInputStream page,
      String name,
      Type type,
      boolean optional,
      List<Map<String, Object>> rows)
      throws IOException {
    ValuesReader levels = new RunLengthBitPackingHybridValuesReader(1);
    if (optional) {
      levels.initFromPage(rows.size(), page);
    }
    ValuesReader values =
        switch (type) {
          case BOOLEAN -> new BooleanPlainValuesReader();
          case INT32 -> new PlainValuesReader.IntegerPlainValuesReader();
          case INT64 -> new PlainValuesReader.LongPlainValuesReader();
          default -> new BinaryPlainValuesReader();
        };
    long unreadBits = (long) Byte.SIZE * page.available();
    values.initFromPage(rows.size(), page);
    for (Map<String, Object> row : rows) {
      if (optional && !levels.readBoolean()) {
        continue;
      }
      switch (type) {
        case BOOLEAN -> {
          row.put(name, values.readBoolean());
          unreadBits--;
        }
        case INT32 -> {
          row.put(name, values.readInteger());
          unreadBits -= Integer.SIZE;
        }
        case INT64 -> {
          row.put(name, values.readLong());
          unreadBits -= Long.SIZE;
        }
        default -> {
          Binary text = values.readBytes();
          row.put(name, text.toStringUsingUTF8());
          unreadBits -= Integer.SIZE + (long) Byte.SIZE * text.length();
        }
      }
    }
    // The footer, which gives the type, has no checksum of its own.
    require(unreadBits >= 0 && unreadBits < Byte.SIZE, "has a page of the wrong type in " + name);
  }

  private static InputStream from(byte[] bytes, int offset) {
    return new ByteArrayInputStream(bytes, offset, bytes.length - offset);
  }

  private static void require(boolean condition, String otherwise) throws IOException {
    if (!condition) {
      throw new IOException("its file " + otherwise);
    }
  }
}
