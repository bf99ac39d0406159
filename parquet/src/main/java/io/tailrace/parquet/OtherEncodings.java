package io.tailrace.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.LittleEndianDataOutputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;

/** Turns the encodings that only other writers use into PLAIN, with parquet-java's decoders. */
final class OtherEncodings {
  private OtherEncodings() {}

  static ByteBuffer toPlain(String encoding, SchemaElement column, ByteBuffer in, int count)
      throws IOException {
    if (count == 0) {
      return in;
    }
    Type physical = column.getType();
    PrimitiveTypeName name =
        physical == Type.BYTE_ARRAY
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(physical.name());
    ColumnDescriptor descriptor =
        new ColumnDescriptor(
            new String[] {column.getName()},
            Types.required(name).length(column.getType_length()).named(column.getName()),
            0,
            0);
    ValuesReader reader = Encoding.valueOf(encoding).getValuesReader(descriptor, ValuesType.VALUES);
    reader.initFromPage(count, ByteBufferInputStream.wrap(in.slice()));
    if (physical == Type.BOOLEAN) {
      byte[] bits = new byte[(count + 7) / 8];
      for (int i = 0; i < count; i++) {
        bits[i / 8] |= (byte) ((reader.readBoolean() ? 1 : 0) << (i % 8));
      }
      return ByteBuffer.wrap(bits);
    }
    ByteArrayOutputStream plain = new ByteArrayOutputStream();
    LittleEndianDataOutputStream out = new LittleEndianDataOutputStream(plain);
    for (int i = 0; i < count; i++) {
      switch (physical) {
        case INT32 -> out.writeInt(reader.readInteger());
        case INT64 -> out.writeLong(reader.readLong());
        case FLOAT -> out.writeInt(Float.floatToRawIntBits(reader.readFloat()));
        case DOUBLE -> out.writeLong(Double.doubleToRawLongBits(reader.readDouble()));
        default -> {
          Binary value = reader.readBytes();
          if (physical == Type.BYTE_ARRAY) {
            out.writeInt(value.length());
          }
          value.writeTo(plain);
        }
      }
    }
    return ByteBuffer.wrap(plain.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
  }
}
