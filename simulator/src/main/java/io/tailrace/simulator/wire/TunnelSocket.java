package io.tailrace.simulator.wire;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import javax.net.ssl.SSLSocket;

/**
 * A client's socket, which can carry a TLS handshake inside prelogin packets. After the handshake
 * the layers swap, and packets travel inside TLS.
 */
final class TunnelSocket extends Socket {
  private final ByteArrayOutputStream flight = new ByteArrayOutputStream();
  private ByteBuffer received = ByteBuffer.allocate(0);
  private boolean tunnelling;

  /** The handshake of TDS 7. Drivers hang on TLS 1.3 here, whose last flight is the client's. */
  Socket encryptInsidePrelogin() throws IOException {
    tunnelling = true;
    SSLSocket secure = secure(new byte[0]);
    secure.setEnabledProtocols(new String[] {"TLSv1.2"});
    secure.startHandshake();
    sendFlight();
    tunnelling = false;
    return secure;
  }

  /** The handshake of TDS 8, which comes before anything else. */
  Socket encryptFirst(byte firstByte) throws IOException {
    SSLSocket secure = secure(new byte[] {firstByte});
    secure.setHandshakeApplicationProtocolSelector(
        (socket, offered) -> offered.contains("tds/8.0") ? "tds/8.0" : "");
    secure.startHandshake();
    return secure;
  }

  private SSLSocket secure(byte[] alreadyRead) throws IOException {
    return (SSLSocket)
        SelfSignedIdentity.INSTANCE
            .context()
            .getSocketFactory()
            .createSocket(this, new ByteArrayInputStream(alreadyRead), true);
  }

  private void sendFlight() throws IOException {
    if (flight.size() > 0) {
      new Output(super.getOutputStream(), Message.PRELOGIN, Duration.ZERO)
          .bytes(flight.toByteArray())
          .endMessage();
      flight.reset();
    }
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return new FilterInputStream(super.getInputStream()) {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (!tunnelling) {
          return in.read(bytes, offset, length);
        }
        while (!received.hasRemaining()) {
          // TLS reads when it has no more to say, so its flight is complete.
          sendFlight();
          received = Message.read(in).body();
        }
        int count = Math.min(length, received.remaining());
        received.get(bytes, offset, count);
        return count;
      }
    };
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(super.getOutputStream()) {
      @Override
      public void write(int oneByte) throws IOException {
        (tunnelling ? flight : out).write(oneByte);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        (tunnelling ? flight : out).write(bytes, offset, length);
      }
    };
  }
}
