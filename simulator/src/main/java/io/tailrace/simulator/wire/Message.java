package io.tailrace.simulator.wire;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The joined packets of one message from a client, and the status bits of all of them. */
record Message(int type, int status, ByteBuffer body) {
  static final int BATCH = 0x01;
  static final int REMOTE_CALL = 0x03;
  static final int RESPONSE = 0x04;
  static final int ATTENTION = 0x06;
  static final int BULK_LOAD = 0x07;
  static final int TRANSACTION_MANAGER = 0x0E;
  static final int LOGIN = 0x10;
  static final int PRELOGIN = 0x12;

  static final int HEADER_SIZE = 8;
  static final int LAST_PACKET = 0x01;

  /** A real server's limit on a batch at the default packet size. */
  private static final int SIZE_LIMIT = 65_536 * 4096;

  static Message read(InputStream in) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int status = 0;
    while (true) {
      ByteBuffer header = ByteBuffer.wrap(readExactly(in, HEADER_SIZE));
      int size = header.getChar(2) - HEADER_SIZE;
      if (size < 0 || body.size() + size > SIZE_LIMIT) {
        throw new ProtocolException("A TDS packet has a wrong length.");
      }
      body.writeBytes(readExactly(in, size));
      status |= header.get(1);
      if ((status & LAST_PACKET) != 0) {
        return new Message(
            header.get(0),
            status,
            ByteBuffer.wrap(body.toByteArray()).order(ByteOrder.LITTLE_ENDIAN));
      }
    }
  }

  private static byte[] readExactly(InputStream in, int size) throws IOException {
    byte[] bytes = new byte[size];
    if (in.readNBytes(bytes, 0, size) < size) {
      throw new EOFException("The client has closed the connection.");
    }
    return bytes;
  }

  Message require(int expectedType) throws ProtocolException {
    if (type != expectedType) {
      throw new ProtocolException(
          "Expected TDS message type " + expectedType + ", not " + type + ".");
    }
    return this;
  }

  /** Whether the client gave up while it was sending. */
  boolean isWithdrawn() {
    return (status & 0x02) != 0;
  }

  boolean asksForReset() {
    return (status & 0x08) != 0;
  }
}
