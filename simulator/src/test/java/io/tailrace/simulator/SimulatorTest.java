package io.tailrace.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatorTest {
  private static final String TEN_ROWS = "SELECT value FROM GENERATE_SERIES(1, 10)";

  @TempDir Path folder;
  private Simulator simulator;
  private Connection connection;

  @BeforeEach
  void start() throws SQLException {
    simulator = Simulator.builder().logSql(folder.resolve("sql.log")).start();
    connection = Clients.connect(simulator, "applicationName=probe");
  }

  @AfterEach
  void stop() throws SQLException {
    connection.close();
    simulator.close();
  }

  private void failOnce(Fault fault) {
    AtomicReference<Fault> next = new AtomicReference<>(fault);
    simulator.onRequest(request -> next.getAndSet(Fault.none()));
  }

  private static void assertConnectionLost(SQLException e) {
    assertThat(e.getSQLState()).startsWith("08");
    assertThat(e.getErrorCode()).isZero();
  }

  @Test
  void logsEachLoginAndExecutionButNoScript() throws Exception {
    simulator.runScript("SELECT 0");
    Clients.column(connection, "SELECT 'é' AS \"a\"\n");
    try (PreparedStatement statement = connection.prepareStatement("SELECT ?")) {
      for (int i = 0; i < 3; i++) {
        statement.setInt(1, i);
        statement.execute();
      }
    }
    String start = "{\"connection\": 1, \"program\": \"probe\", \"sql\": ";
    List<String> lines = Files.readAllLines(folder.resolve("sql.log"));
    assertThat(lines)
        .hasSize(5)
        .startsWith(start + "\"\", \"login\": true}", start + "\"SELECT 'é' AS \\\"a\\\"\\n\"}");
    assertThat(lines.subList(2, 5))
        .allMatch(line -> line.matches(Pattern.quote(start) + "\"SELECT +@P0 *\"}"));
  }

  @Test
  void aHookSeesTheRequestAndMayRunAScript() throws SQLException {
    List<Request> seen = new CopyOnWriteArrayList<>();
    simulator.onRequest(
        request -> {
          seen.add(request);
          simulator.runScript("CREATE TABLE late (id int); INSERT late VALUES (5)");
          return Fault.none();
        });
    assertThat(Clients.column(connection, "SELECT id FROM late")).containsExactly("5");
    assertThat(seen).containsExactly(new Request(1, "probe", "SELECT id FROM late"));
  }

  @Test
  void anErrorTakesThePlaceOfTheRequest() throws SQLException {
    failOnce(Fault.error(1205, "Chosen as the victim."));
    try (PreparedStatement create = connection.prepareStatement("CREATE TABLE once (id int)")) {
      assertThatThrownBy(create::execute)
          .hasMessage("Chosen as the victim.")
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getErrorCode()).isEqualTo(1205));
      create.execute();
    }
    assertThat(Clients.column(connection, "SELECT COUNT(*) FROM once")).containsExactly("0");
  }

  @Test
  void aHangEndsWithACancel() throws SQLException {
    failOnce(Fault.hang());
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      assertThatThrownBy(() -> statement.execute(TEN_ROWS)).isInstanceOf(SQLTimeoutException.class);
    }
    assertThat(Clients.column(connection, TEN_ROWS)).hasSize(10);
  }

  @Test
  void silenceIgnoresACancelUntilTheSocketTimesOut() throws SQLException {
    failOnce(Fault.silence());
    connection.setNetworkTimeout(Runnable::run, 2000);
    Statement statement = connection.createStatement();
    statement.setQueryTimeout(1);
    assertThatThrownBy(() -> statement.execute(TEN_ROWS))
        .isInstanceOfSatisfying(SQLException.class, SimulatorTest::assertConnectionLost);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4})
  void aDisconnectComesAfterExactlyTheGivenRows(int rows) {
    failOnce(Fault.disconnectAfterRows(rows));
    List<Integer> read = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              ResultSet result = connection.createStatement().executeQuery(TEN_ROWS);
              while (result.next()) {
                read.add(result.getInt(1));
              }
            })
        .isInstanceOfSatisfying(SQLException.class, SimulatorTest::assertConnectionLost);
    assertThat(read).hasSize(rows);
  }

  @Test
  void theRowsBeforeAnActionHaveReachedTheClient() throws SQLException {
    CompletableFuture<Void> clientHasThem = new CompletableFuture<>();
    failOnce(
        Fault.afterRows(
            12,
            () -> {
              clientHasThem.join();
              simulator.runScript("CREATE TABLE late (id int); INSERT late VALUES (5)");
            }));
    try (Statement statement = connection.createStatement()) {
      statement.execute(TEN_ROWS + "; " + TEN_ROWS + "; EXEC ('SELECT id FROM late')");
      statement.getMoreResults();
      ResultSet second = statement.getResultSet();
      second.next();
      second.next();
      assertThat(second.getInt(1)).isEqualTo(2);
      clientHasThem.complete(null);
      statement.getMoreResults();
      assertThat(statement.getResultSet().next()).isTrue();
    }
  }

  @Test
  void anActionCanComeBetweenTheStatementsOfABatch() throws SQLException {
    simulator.runScript("CREATE TABLE item (id int)");
    failOnce(
        Fault.beforeStatement(
            text -> {
              if (text.startsWith("SELECT CONCAT")) {
                simulator.runScript("INSERT item VALUES (1)");
              }
            }));
    assertThat(
            Clients.column(
                connection,
                "DECLARE @before int = (SELECT COUNT(*) FROM item); SELECT CONCAT(@before, COUNT(*)) FROM item"))
        .containsExactly("01");
  }

  @Test
  void aScriptSplitsAtGoOutsideQuotesAndComments() throws SQLException {
    simulator.runScript(
        """
        CREATE TABLE [it's] (note varchar(9)) -- don't
        go
        /* /* nested */
        GO
        */ INSERT [it's] VALUES ('a
        GO
        b')
          GO 2 -- twice
        """);
    assertThat(Clients.column(connection, "SELECT note FROM [it's]"))
        .containsExactly("a\nGO\nb", "a\nGO\nb");
  }

  @Test
  void aScriptStopsAtItsFirstErrorAndNamesTheLine() throws SQLException {
    assertThatThrownBy(
            () ->
                simulator.runScript(
                    "CREATE TABLE item (id int)\nGO\nINSERT item VALUES (1)\nSELECT 1 / 0\nINSERT item VALUES (2)"))
        .isInstanceOf(ScriptException.class)
        .hasMessage("line 4: error 8134: Divide by zero error encountered.");
    assertThat(Clients.column(connection, "SELECT id FROM item")).containsExactly("1");
  }

  @Test
  void latencyCanOutlastAClient() {
    try (Simulator slow = Simulator.builder().latency(Duration.ofMinutes(1)).start()) {
      assertThatThrownBy(() -> Clients.connect(slow, "loginTimeout=1"))
          .hasMessageContaining("timed out");
    }
  }

  @Test
  void closingDropsTheClients() {
    simulator.close();
    assertThatThrownBy(() -> Clients.column(connection, TEN_ROWS))
        .isInstanceOfSatisfying(SQLException.class, SimulatorTest::assertConnectionLost);
  }

  @Test
  void aClosedServersPortIsFreeAtOnce() throws SQLException {
    simulator.close();
    try (Simulator next = Simulator.builder().port(simulator.port()).start();
        Connection client = Clients.connect(next, "")) {
      assertThat(Clients.column(client, TEN_ROWS)).hasSize(10);
    }
  }

  @Test
  void theScriptInTheManualCapturesItsRows() throws Exception {
    String manual =
        Files.readString(Path.of(System.getProperty("tailrace.root"), "docs", "simulator.md"));
    int start = manual.indexOf("CREATE DATABASE shop");
    simulator.runScript(manual.substring(start, manual.indexOf("```", start)));
    assertThat(Clients.column(connection, "SELECT COUNT(*) FROM shop.cdc.dbo_item_CT"))
        .containsExactly("1000");
  }

  @Test
  void badSettingsAreExplained() {
    assertThatThrownBy(() -> Simulator.builder().port(simulator.port()).start())
        .hasMessageContaining("Choose another port");
    assertThatThrownBy(() -> Simulator.builder().serverVersion(2015).start())
        .hasMessageContaining("2016, 2017, 2019 or 2022");
    assertThatThrownBy(() -> Simulator.builder().logSql(folder.resolve("missing/sql.log")).start())
        .hasMessageContaining("Cannot write the SQL log");
  }
}
