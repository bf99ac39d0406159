package io.tailrace.simulator.wire;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The first exchange of a connection, which settles encryption. */
final class Prelogin {
  private static final int TLS_HANDSHAKE = 0x16;
  private static final int ENCRYPTION_OPTION = 1;
  private static final int END_OF_OPTIONS = 0xFF;
  private static final int ENCRYPTION_ON = 1;
  private static final int ENCRYPTION_NOT_SUPPORTED = 2;

  private Prelogin() {}

  /** Returns the socket for all that follows. A client that does not ask for TLS gets none. */
  static Socket negotiate(TunnelSocket socket, TdsServer.Settings settings) throws IOException {
    byte first = (byte) socket.getInputStream().read();
    if (first == TLS_HANDSHAKE) {
      Socket secure = socket.encryptFirst(first);
      Message.read(secure.getInputStream()).require(Message.PRELOGIN);
      answer(secure, ENCRYPTION_NOT_SUPPORTED, settings);
      return secure;
    } else if (first != Message.PRELOGIN) {
      throw new ProtocolException("The client does not speak TDS.");
    }
    Message request =
        Message.read(
            new SequenceInputStream(
                new ByteArrayInputStream(new byte[] {first}), socket.getInputStream()));
    boolean encrypt = wantsEncryption(request.body().order(ByteOrder.BIG_ENDIAN));
    answer(socket, encrypt ? ENCRYPTION_ON : ENCRYPTION_NOT_SUPPORTED, settings);
    return encrypt ? socket.encryptInsidePrelogin() : socket;
  }

  private static boolean wantsEncryption(ByteBuffer options) {
    for (int at = 0; (options.get(at) & 0xFF) != END_OF_OPTIONS; at += 5) {
      if (options.get(at) == ENCRYPTION_OPTION) {
        // Both "on" and "required" have this bit.
        return (options.get(options.getChar(at + 1)) & ENCRYPTION_ON) != 0;
      }
    }
    return false;
  }

  private static void answer(Socket socket, int encryption, TdsServer.Settings settings)
      throws IOException {
    // Options 0 to 4: the version, encryption, the instance name matches, no thread id, no MARS.
    byte[][] options = {
      {(byte) settings.majorVersion(), 0, 0x03, (byte) 0xE8, 0, 0},
      {(byte) encryption},
      {0},
      {},
      {0}
    };
    Output out = new Output(socket.getOutputStream(), Message.RESPONSE, settings.latency());
    int offset = 5 * options.length + 1;
    for (int option = 0; option < options.length; option++) {
      out.int8(option).int8(0).int8(offset).int8(0).int8(options[option].length);
      offset += options[option].length;
    }
    out.int8(END_OF_OPTIONS);
    for (byte[] value : options) {
      out.bytes(value);
    }
    out.endMessage();
  }
}
