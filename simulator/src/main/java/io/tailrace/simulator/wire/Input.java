package io.tailrace.simulator.wire;

import io.tailrace.simulator.value.Utf16;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads the little-endian fields of a message. Reading past its end throws. */
final class Input {
  private final ByteBuffer buffer;

  Input(ByteBuffer buffer) {
    this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The body of a request, after its block of headers. */
  static Input afterHeaders(Message request) {
    return new Input(request.body().position(request.body().getInt(0)));
  }

  int remaining() {
    return buffer.remaining();
  }

  int peek() {
    return buffer.get(buffer.position()) & 0xFF;
  }

  int int8() {
    return buffer.get() & 0xFF;
  }

  int int16() {
    return buffer.getChar();
  }

  int int32() {
    return buffer.getInt();
  }

  long int64() {
    return buffer.getLong();
  }

  byte[] bytes(int count) {
    if (count < 0 || count > buffer.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[count];
    buffer.get(bytes);
    return bytes;
  }

  String text(int characters) {
    return Utf16.decode(bytes(2 * characters));
  }

  /** Text after a one-byte count of characters. */
  String text8() {
    return text(int8());
  }
}
