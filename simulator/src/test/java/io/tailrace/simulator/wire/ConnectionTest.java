package io.tailrace.simulator.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.simulator.endpoint.Command;
import io.tailrace.simulator.endpoint.ResultColumn;
import io.tailrace.simulator.endpoint.Sink;
import io.tailrace.simulator.value.SqlError;
import io.tailrace.simulator.value.SqlType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest {
  private final EchoEngine engine = new EchoEngine();
  private TdsServer server;

  @BeforeEach
  void start() throws IOException {
    server = engine.listen();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private void assertEchoesALongText(String properties) throws SQLException {
    String text = "0123456789".repeat(10_000);
    try (Connection connection = EchoEngine.connect(server, properties);
        PreparedStatement statement = connection.prepareStatement("SELECT ?")) {
      assertThat(connection.getCatalog()).isEqualTo("echo");
      assertThat(connection.getMetaData().getDatabaseProductVersion()).isEqualTo("16.00.1000");
      statement.setString(1, text);
      ResultSet result = statement.executeQuery();
      result.next();
      assertThat(result.getString(1)).isEqualTo(text);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "encrypt=false",
        "encrypt=false;packetSize=512",
        "encrypt=false;packetSize=32767",
        "encrypt=false;prepareMethod=prepare;enablePrepareOnFirstPreparedStatementCall=true",
        "encrypt=true;trustServerCertificate=true",
        "encrypt=true;trustServerCertificate=true;packetSize=16384"
      })
  void carriesMessagesOfManyPackets(String properties) throws SQLException {
    assertEchoesALongText(properties);
  }

  @Test
  void servesStrictEncryption(@TempDir Path folder) throws Exception {
    Path certificate = Files.writeString(folder.resolve("server.pem"), TdsServer.certificate());
    assertEchoesALongText("encrypt=strict;serverCertificate=" + certificate);
  }

  @Test
  void theCertificateNamesTheLoopbackAddress(@TempDir Path folder) throws Exception {
    InputStream pem =
        new ByteArrayInputStream(TdsServer.certificate().getBytes(StandardCharsets.US_ASCII));
    KeyStore trusted = KeyStore.getInstance("JKS");
    trusted.load(null, null);
    trusted.setCertificateEntry(
        "server", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    Path file = folder.resolve("trusted.jks");
    try (OutputStream out = Files.newOutputStream(file)) {
      trusted.store(out, "secret".toCharArray());
    }
    assertEchoesALongText("encrypt=true;trustStorePassword=secret;trustStore=" + file);
  }

  @Test
  void theCertificateIsNotTrustedByDefault() {
    assertThatThrownBy(() -> EchoEngine.connect(server, "encrypt=true"))
        .hasMessageContaining("PKIX");
  }

  @Test
  void refusesAWrongPassword() {
    assertThatThrownBy(
            () ->
                DriverManager.getConnection(
                    "jdbc:sqlserver://127.0.0.1:" + server.port() + ";encrypt=false",
                    "sa",
                    "wrong"))
        .isInstanceOfSatisfying(
            SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(18456));
  }

  @Test
  void hangsUpOnAClientThatDoesNotSpeakTds() throws Exception {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.getOutputStream().write('G');
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
    assertEchoesALongText("encrypt=false");
  }

  private static void endlessRows(Sink sink) {
    sink.columns(List.of(new ResultColumn("n", SqlType.BIGINT, false)));
    for (long n = 0; n < Long.MAX_VALUE; n++) {
      sink.row(new Object[] {n});
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"encrypt=false", "encrypt=true;trustServerCertificate=true"})
  void cancelEndsAnEndlessResultAndTheConnectionLives(String properties) throws SQLException {
    engine.answer = ConnectionTest::endlessRows;
    try (Connection connection = EchoEngine.connect(server, properties);
        Statement statement = connection.createStatement()) {
      ResultSet rows = statement.executeQuery("endless");
      for (long n = 0; n < 10_000; n++) {
        rows.next();
        assertThat(rows.getLong(1)).isEqualTo(n);
      }
      statement.cancel();
      rows.close();

      engine.answer = sink -> sink.done(Command.UPDATE, 3);
      assertThat(statement.executeUpdate("update")).isEqualTo(3);
    }
  }

  @Test
  void aClientThatLeavesMidResultLosesItsSession() throws Exception {
    engine.answer = ConnectionTest::endlessRows;
    Connection connection = EchoEngine.connect(server, "encrypt=false");
    assertThat(connection.createStatement().executeQuery("endless").next()).isTrue();
    connection.close();
    assertThat(engine.events.take()).isEqualTo("closed");
  }

  @Test
  void anErrorCanFollowGoodRows() throws SQLException {
    engine.answer =
        sink -> {
          sink.columns(List.of(new ResultColumn("n", SqlType.INT, false)));
          sink.row(new Object[] {1});
          sink.error(new SqlError(8134, "Divide by zero error encountered."), "", 1);
        };
    try (Connection connection = EchoEngine.connect(server, "encrypt=false")) {
      ResultSet rows = connection.createStatement().executeQuery("any");
      assertThat(rows.next()).isTrue();
      assertThatThrownBy(rows::next)
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(8134));
      assertThat(connection.isClosed()).isFalse();
    }
  }

  @Test
  void aBugInTheEngineReachesTheClientAndEndsTheConnection() throws Exception {
    engine.answer =
        sink -> EchoEngine.select(sink, List.of(SqlType.INT, SqlType.INT), 1, "not an int");
    try (Connection connection = EchoEngine.connect(server, "encrypt=false")) {
      assertThatThrownBy(() -> connection.createStatement().executeQuery("any").next())
          .hasMessageContaining("The simulator failed: java.lang.ClassCastException");
      assertThat(engine.events.take()).isEqualTo("closed");
    }
  }
}
