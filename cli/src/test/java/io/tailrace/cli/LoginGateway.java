package io.tailrace.cli;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;

/**
 * Stands before the simulator and does the parts of a TDS login that the simulator lacks: federated
 * tokens, Kerberos and routing. A client that it admits is logged in as sa.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here spans an array of its own.
final class LoginGateway implements AutoCloseable {
  private static final int RESPONSE = 4;
  private static final int LOGIN = 16;
  private static final int PRELOGIN = 18;
  private static final int FEDERATED = 2;
  private static final int TOKEN_IN_LOGIN = 1;
  private static final int READ_ONLY_INTENT = 0x20;

  /** Version 16, no TLS inside the prelogin, and federated logins are offered. */
  private static final byte[] PRELOGIN_ANSWER =
      HexFormat.of()
          .parseHex(
              "0000100006" + "0100160001" + "0600170001" + "ff" + "100003e80000" + "02" + "01");

  interface Acceptor {
    /** Checks a client's ticket, and returns the server's proof of itself. */
    byte[] accept(byte[] ticket) throws Exception;
  }

  volatile String validToken = "";
  volatile String tokenService = "";
  volatile Acceptor kerberos;

  /** Where clients with read-only intent are sent. Without it, they are refused as all others. */
  volatile int replicaPort;

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int serverPort;
  private final SSLContext tls;

  LoginGateway(int serverPort, SSLContext tls) throws IOException {
    this.tls = tls;
    this.serverPort = serverPort;
    threads.execute(this::acceptAll);
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void acceptAll() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket accepted) {
    try (Socket client = afterPrelogin(accepted);
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      send(server, PRELOGIN, new byte[] {-1});
      receive(server);
      send(client, RESPONSE, PRELOGIN_ANSWER);
      ByteBuffer login = receive(client);
      Optional<byte[]> admission = admit(login, client);
      send(server, LOGIN, asSa(login, admission.isPresent() ? TestShop.PASSWORD : "wrong"));
      byte[] answer = receive(server).array();
      byte[] tokens = admission.orElse(new byte[0]);
      send(client, RESPONSE, bytes(buffer().put(tokens).put(answer)));
      threads.execute(() -> relay(server, client));
      relay(client, server);
    } catch (Exception gone) {
      // The client reports it, as it would a server that hangs up.
    }
  }

  /** Under TLS from the first byte, as with encrypt=strict, or else not at all. */
  private Socket afterPrelogin(Socket client) throws IOException {
    byte[] first = client.getInputStream().readNBytes(1);
    if (first[0] == PRELOGIN) {
      int length = ByteBuffer.wrap(client.getInputStream().readNBytes(3)).getChar(1);
      client.getInputStream().skipNBytes(length - 4);
      return client;
    }
    Socket secure =
        tls.getSocketFactory().createSocket(client, new ByteArrayInputStream(first), true);
    receive(secure);
    return secure;
  }

  /** The tokens that precede the server's answer; empty if the client is refused. */
  private Optional<byte[]> admit(ByteBuffer login, Socket client) throws Exception {
    byte[] ticket = new byte[login.getChar(80)];
    login.get(login.getChar(78), ticket);
    if (ticket.length > 0) {
      byte[] proof = kerberos.accept(ticket);
      return Optional.of(bytes(buffer().put((byte) 0xED).putChar((char) proof.length).put(proof)));
    }
    for (int at = login.getInt(login.getChar(56));
        login.get(at) != -1;
        at += 5 + login.getInt(at + 1)) {
      if (login.get(at) == FEDERATED) {
        String token =
            login.get(at + 5) >> 1 == TOKEN_IN_LOGIN ? text(login, at + 6) : askForToken(client);
        return Optional.of(new byte[] {(byte) 0xAE, FEDERATED, 0, 0, 0, 0, -1})
            .filter(acknowledgement -> token.equals(validToken));
      }
    }
    return replicaPort > 0 && (login.get(26) & READ_ONLY_INTENT) != 0
        ? Optional.of(routing())
        : Optional.empty();
  }

  private String askForToken(Socket client) throws IOException {
    byte[] service = utf16(tokenService);
    byte[] resource = utf16("https://database.invalid");
    int start = 4 + 2 * 9;
    ByteBuffer info =
        buffer().put((byte) 0xEE).putInt(start + service.length + resource.length).putInt(2);
    info.put((byte) 1).putInt(service.length).putInt(start);
    info.put((byte) 2).putInt(resource.length).putInt(start + service.length);
    send(client, RESPONSE, bytes(info.put(service).put(resource)));
    return text(receive(client), 4);
  }

  private byte[] routing() {
    byte[] host = utf16("127.0.0.1");
    int length = 5 + host.length;
    ByteBuffer change = buffer().put((byte) 0xE3).putChar((char) (5 + length)).put((byte) 20);
    change.putChar((char) length).put((byte) 0).putChar((char) replicaPort);
    return bytes(change.putChar((char) (host.length / 2)).put(host).putChar((char) 0));
  }

  private static byte[] asSa(ByteBuffer login, String password) {
    byte[] scrambled = utf16(password);
    for (int i = 0; i < scrambled.length; i++) {
      scrambled[i] = (byte) (((scrambled[i] << 4) | ((scrambled[i] & 0xFF) >> 4)) ^ 0xA5);
    }
    int end = login.capacity();
    ByteBuffer changed = buffer().put(login.array()).put(utf16("sa")).put(scrambled);
    changed.putChar(40, (char) end).putChar(42, (char) 2);
    return bytes(changed.putChar(44, (char) (end + 4)).putChar(46, (char) password.length()));
  }

  private static ByteBuffer receive(Socket from) throws IOException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    ByteBuffer header;
    do {
      header = ByteBuffer.wrap(from.getInputStream().readNBytes(8));
      if (header.capacity() < 8) {
        throw new EOFException();
      }
      message.write(from.getInputStream().readNBytes(header.getChar(2) - 8));
    } while ((header.get(1) & 1) == 0);
    return ByteBuffer.wrap(message.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static void send(Socket to, int type, byte[] message) throws IOException {
    ByteBuffer packet = ByteBuffer.allocate(8 + message.length).put((byte) type).put((byte) 1);
    to.getOutputStream()
        .write(packet.putChar((char) packet.capacity()).putInt(0x100).put(message).array());
  }

  private static void relay(Socket from, Socket to) {
    try {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException closed) {
      // One side has hung up.
    }
  }

  /** Text that follows its length in bytes. */
  private static String text(ByteBuffer message, int at) {
    return new String(message.array(), at + 4, message.getInt(at), StandardCharsets.UTF_16LE);
  }

  private static byte[] utf16(String text) {
    return text.getBytes(StandardCharsets.UTF_16LE);
  }

  private static ByteBuffer buffer() {
    return ByteBuffer.allocate(1 << 14).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static byte[] bytes(ByteBuffer written) {
    return Arrays.copyOf(written.array(), written.position());
  }
}
