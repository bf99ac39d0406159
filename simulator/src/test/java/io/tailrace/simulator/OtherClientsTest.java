package io.tailrace.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two more implementations of TDS: Microsoft's sqlcmd, written in Go, and FreeTDS. */
@Tag("interop")
class OtherClientsTest {
  private static final String PYTHON =
      """
      import sys, pymssql
      version = None if sys.argv[2] == "7.4" else sys.argv[2]  # pymssql has no name for the newest
      connection = pymssql.connect(server="127.0.0.1", port=sys.argv[1], user="sa", password="tailrace", database="shop", tds_version=version)
      print(*connection._conn.tds_version_tuple, sep=".")
      cursor = connection.cursor()
      cursor.execute("INSERT item (id, name) VALUES (%d, %s)", (2, "undone"))
      connection.rollback()
      cursor.execute("INSERT item (id, name) VALUES (%d, %s)", (3, "kept"))
      connection.commit()
      cursor.execute("SELECT * FROM item ORDER BY id")
      for row in cursor.fetchall():
          print(*row, sep="|")
      try:
          cursor.execute("SELECT * FROM missing")
      except pymssql.Error as error:
          print(error.args[0])
      cursor.execute("SELECT value FROM GENERATE_SERIES(1, 100000)")
      cursor.fetchone()
      connection._conn.cancel()
      cursor.callproc("sys.sp_cdc_enable_db")
      cursor.execute("SELECT is_cdc_enabled FROM sys.databases WHERE name = DB_NAME()")
      print(cursor.fetchone()[0])
      """;

  @TempDir Path folder;
  private Simulator simulator;

  @BeforeEach
  void start() {
    simulator = Simulator.builder().start();
    simulator.runScript(
        """
        CREATE DATABASE shop
        GO
        USE shop
        CREATE TABLE item (id int PRIMARY KEY, name nvarchar(max), code varchar(5), price decimal(9,2), sold datetime2(3), note text)
        INSERT item VALUES (1, N'Ёж', 'é', -1.5, '2024-02-29 01:02:03.450', 'old')
        """);
  }

  @AfterEach
  void stop() {
    simulator.close();
  }

  private List<String> run(Map<String, String> environment, String... command) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.isBlank())
          .toList();
    } finally {
      process.destroy();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"disable", "false", "true"})
  void sqlcmdRunsAScript(String encryption) throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("script.sql"),
            "USE shop\nGO\nPRINT 'hello'\nSELECT * FROM item\nGO\nSELECT * FROM missing\nGO\n");
    List<String> output =
        run(
            Map.of("SQLCMDPASSWORD", "tailrace"),
            "sqlcmd",
            "-S",
            "127.0.0.1," + simulator.port(),
            "-U",
            "sa",
            "-N",
            encryption,
            "-C",
            "-h",
            "-1",
            "-W",
            "-s",
            "|",
            "-i",
            script.toString());
    assertThat(output)
        .containsSubsequence(
            "hello",
            "1|Ёж|é|-1.50|2024-02-29 01:02:03.450|old",
            "(1 row affected)",
            "Invalid object name 'missing'.");
  }

  @ParameterizedTest
  @CsvSource({"7.3, off", "7.4, request", "7.4, require"})
  void freeTdsRunsTransactionsCallsAndCancels(String version, String encryption) throws Exception {
    Path settings =
        Files.writeString(
            folder.resolve("freetds.conf"), "[global]\nencryption = " + encryption + "\n");
    List<String> output =
        run(
            Map.of("FREETDSCONF", settings.toString(), "PYTHONIOENCODING", "utf-8"),
            "/usr/bin/python3",
            "-c",
            PYTHON,
            Integer.toString(simulator.port()),
            version);
    assertThat(output)
        .containsExactly(
            version,
            "1|Ёж|é|-1.50|2024-02-29 01:02:03.450000|old",
            "3|kept|None|None|None|None",
            "208",
            "True");
  }
}
