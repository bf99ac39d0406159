package io.tailrace.proof.oracle;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Reads data files with Apache's Parquet reader, and deletion vectors by the Delta protocol. */
final class DataFiles {
  /** A vector's length, its magic number, its count of bitmaps and the first bitmap's key. */
  private static final int VECTOR_HEADER_BYTES = 4 + 4 + 8 + 4;

  private static final ParquetReadOptions OPTIONS =
      ParquetReadOptions.builder(new PlainParquetConfiguration()).build();

  private DataFiles() {}

  static List<Row> rows(byte[] content) {
    List<Row> rows = new ArrayList<>();
    try (ParquetFileReader file = ParquetFileReader.open(new InMemory(content), OPTIONS)) {
      MessageType schema = file.getFileMetaData().getSchema();
      for (PageReadStore pages = file.readNextRowGroup();
          pages != null;
          pages = file.readNextRowGroup()) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          rows.add(row(records.read(), schema));
        }
      }
    } catch (IOException | RuntimeException failure) {
      throw new Violation("A committed data file is unreadable", failure);
    }
    return rows;
  }

  static IntPredicate hidden(JsonNode vector, Function<String, byte[]> files) {
    if (!vector.isObject()) {
      return row -> false;
    }
    ByteBuffer content = ByteBuffer.wrap(files.apply(nameOf(vector)));
    content.position(vector.get("offset").asInt() + VECTOR_HEADER_BYTES);
    return new ImmutableRoaringBitmap(content)::contains;
  }

  static String nameOf(JsonNode vector) {
    return "deletion_vector_"
        + Base85Codec.decodeUUID(vector.get("pathOrInlineDv").asText())
        + ".bin";
  }

  private static Row row(Group group, MessageType schema) {
    Map<String, String> values = new HashMap<>();
    for (int field = 0; field < schema.getFieldCount(); field++) {
      if (group.getFieldRepetitionCount(field) > 0) {
        values.put(
            Aliases.firstName(schema.getFieldName(field)),
            text(group, field, schema.getType(field).asPrimitiveType()));
      }
    }
    return new Row(values);
  }

  /**
   * Decimals with their point, bytes in hex, and dates and times as the numbers that are stored.
   */
  private static String text(Group group, int field, PrimitiveType type) {
    boolean bytes = type.getPrimitiveTypeName().javaType == Binary.class;
    if (type.getLogicalTypeAnnotation()
        instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
      BigInteger unscaled =
          bytes
              ? new BigInteger(group.getBinary(field, 0).getBytes())
              : new BigInteger(group.getValueToString(field, 0));
      return new BigDecimal(unscaled, decimal.getScale()).toPlainString();
    }
    return bytes && type.getLogicalTypeAnnotation() == null
        ? HexFormat.of().formatHex(group.getBinary(field, 0).getBytes())
        : group.getValueToString(field, 0);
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
      ByteArrayInputStream in = new ByteArrayInputStream(content);
      return new DelegatingSeekableInputStream(in) {
        @Override
        public long getPos() {
          return (long) content.length - in.available();
        }

        @Override
        public void seek(long position) throws IOException {
          in.reset();
          in.skipNBytes(position);
        }
      };
    }
  }
}
