package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.simulator.Simulator;
import io.tailrace.simulator.endpoint.Variation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitCommandTest {
  @TempDir Path folder;
  private TestShop shop;
  private Path file;

  @BeforeEach
  void start() {
    shop = new TestShop(folder);
    file = folder.resolve("shop.yaml");
  }

  @AfterEach
  void stop() {
    shop.close();
  }

  private String url(String database, String user, String password) {
    return "%s;user=%s;password={%s}"
        .formatted(shop.server.jdbcUrl(database), user, password.replace("}", "}}"));
  }

  /** The file as it was written, with its one variable filled in, and with no wait. */
  private Path runnable(String password) throws IOException {
    String text = Files.readString(file);
    assertThat(text).doesNotContain(password);
    return Files.writeString(
        folder.resolve("runnable.yaml"),
        text.replace("${env:TAILRACE_PASSWORD}", "'" + password + "'") + TestShop.QUICK);
  }

  private void runSetupScript() throws IOException {
    shop.change(Files.readString(folder.resolve("shop-setup.sql")).replace("\uFEFF", ""));
  }

  @Test
  void flagsAloneGiveAPipelineThatRunsAndHoldsNoSecret() throws IOException {
    Result result =
        Result.of(
                "init",
                "--out",
                file,
                "--url",
                url("shop", "sa", TestShop.PASSWORD) + ";trustStorePassword=hush")
            .exits(0);

    assertThat(result.out())
        .containsPattern("dbo.orders +3 +id +on")
        .contains("export TAILRACE_PASSWORD=", "export TAILRACE_TRUST_STORE_PASSWORD=");
    assertThat(result + Files.readString(file)).doesNotContain("pine", "hush");
    assertThat(folder.resolve("shop-setup.sql")).doesNotExist();

    assertThat(
            Result.of("init", "--out", file, "--url", url("shop", "sa", TestShop.PASSWORD))
                .exits(2)
                .err())
        .contains("--force");
    Result.of("init", "--out", file, "--force", "--url", url("shop", "sa", TestShop.PASSWORD))
        .exits(0);
    assertThat(
            Result.of("run", runnable(TestShop.PASSWORD), "--json")
                .exits(0)
                .json()
                .get("rows")
                .asInt())
        .isEqualTo(3);
  }

  @Test
  void theScriptIsAllThatADatabaseWithoutCdcAndALoginWithoutGrantsNeed() throws IOException {
    shop.server.runScript(
        """
        CREATE DATABASE [o'dd db]; CREATE LOGIN tailrace WITH PASSWORD = 'Fir-cone-72';
        GO
        USE [o'dd db]; CREATE USER tailrace FOR LOGIN tailrace;
        GO
        CREATE SCHEMA a_b;
        GO
        CREATE SCHEMA a;
        GO
        CREATE TABLE a_b.c (id int PRIMARY KEY, body nvarchar(max));
        CREATE TABLE a.b_c (id int NOT NULL UNIQUE);
        CREATE TABLE dbo.[[x]] é: #${env:y}] (n int);
        CREATE TABLE dbo.[null] (n int); INSERT dbo.[null] VALUES (1);""");

    JsonNode json =
        Result.of(
                "init",
                "--out",
                file,
                "--json",
                "--tables",
                "*.*",
                "--url",
                url("o'dd db", "sa", TestShop.PASSWORD))
            .exits(0)
            .json();

    assertThat(json.at("/tables/a.b_c").toString())
        .isEqualTo(
            "{\"rows\":0,\"cdc\":\"off\",\"method\":\"CDC\",\"methods\":[\"CDC\",\"FULL_TABLE\"],\"key\":[\"id\"]}");
    assertThat(Path.of(json.get("setup_script").asText()))
        .content(StandardCharsets.UTF_8)
        .contains("max text repl size", "ALLOW_SNAPSHOT_ISOLATION");
    runSetupScript();
    Files.writeString(file, Files.readString(file).replace("user: sa", "user: tailrace"));
    Path pipeline = runnable("Fir-cone-72");
    Result.of("check", pipeline).exits(0);
    assertThat(Result.of("run", pipeline, "--json").exits(0).json().get("tables")).hasSize(4);
  }

  @Test
  void aLoginOfItsOwnGetsTheGrantsThatItLacks() throws IOException {
    shop.change(
        """
        CREATE LOGIN robot WITH PASSWORD = 'Fir-cone-72'; CREATE USER reader FOR LOGIN robot;
        GRANT SELECT ON dbo.orders TO reader;""");

    assertThat(
            Result.of("init", "--out", file, "--url", url("shop", "robot", "Fir-cone-72"))
                .exits(0)
                .out())
        .contains("a grant is missing");
    Path pipeline = runnable("Fir-cone-72");
    assertThat(Result.of("check", pipeline).exits(1).out())
        .contains("GRANT SELECT ON cdc.[dbo_orders_CT] TO [reader];");
    runSetupScript();

    assertThat(Result.of("check", pipeline, "--json").exits(0).json().get("ok").asBoolean())
        .isTrue();
    Result.of("run", pipeline).exits(0);
  }

  @Test
  void theScriptShowsPoliciesAndCanBeRunAgainAndWhatCdcRefusesIsReadWhole() throws IOException {
    shop.change(
        """
      CREATE LOGIN robot WITH PASSWORD = 'Fir-cone-72'; CREATE USER reader FOR LOGIN robot;
      CREATE TABLE dbo.plain (id int PRIMARY KEY);
      CREATE TABLE dbo.facts (n int, INDEX c CLUSTERED COLUMNSTORE);
      GRANT SELECT ON SCHEMA::dbo TO reader;""");
    Result.of(
            "init",
            "--out",
            file,
            "--tables",
            "dbo.*",
            "--url",
            url("shop", "robot", "Fir-cone-72"))
        .exits(0);
    assertThat(folder.resolve("shop-setup.sql"))
        .content()
        .contains("GRANT VIEW DEFINITION TO [reader];")
        .doesNotContain("N'facts'");

    runSetupScript();
    runSetupScript();

    assertThat(
            Result.of("run", runnable("Fir-cone-72"), "--json")
                .exits(0)
                .json()
                .get("tables")
                .findValuesAsText("method"))
        .containsExactlyInAnyOrder("CDC", "CDC", "FULL_TABLE");
    shop.change("REVOKE SELECT ON cdc.dbo_plain_CT TO reader");
    assertThat(
            Result.of(
                    "init", "--out", file, "--force", "--url", url("shop", "robot", "Fir-cone-72"))
                .exits(0)
                .out())
        .containsPattern("dbo.plain .* a grant is missing");
  }

  @ParameterizedTest
  @EnumSource(names = {"AZURE_SQL_DATABASE", "AMAZON_RDS", "CLOUD_SQL"})
  void theScriptEnablesCdcOnAManagedServer(Variation platform) throws IOException {
    try (Simulator server = Simulator.builder().vary(platform).start()) {
      server.runScript("CREATE DATABASE shop\nGO\nCREATE TABLE shop.dbo.t (id int PRIMARY KEY)");
      Object[] init = {
        "init",
        "--out",
        file,
        "--force",
        "--json",
        "--url",
        server.jdbcUrl("shop") + ";user=sa;password=tailrace"
      };
      Result.of(init).exits(0);
      String script = Files.readString(folder.resolve("shop-setup.sql"));

      server.runScript(script);

      assertThat(script.contains("msdb")).isEqualTo(platform != Variation.AZURE_SQL_DATABASE);
      assertThat(Result.of(init).exits(0).json().at("/tables/dbo.t/cdc").asText()).isEqualTo("on");
    }
  }

  @ParameterizedTest
  @Tag("interop")
  @ValueSource(strings = {"money", "money $(EUR)"})
  void sqlcmdExpandsNoNameInTheScript(String database) throws Exception {
    shop.server.runScript(
        """
      CREATE DATABASE [%1$s]; CREATE LOGIN tailrace WITH PASSWORD = 'Fir-cone-72';
      GO
      USE [%1$s]; CREATE USER tailrace; CREATE TABLE [price $(USD)] (id int PRIMARY KEY);"""
            .formatted(database));
    Result.of("init", "--out", file, "--url", url(database, "sa", TestShop.PASSWORD)).exits(0);
    ProcessBuilder sqlcmd =
        new ProcessBuilder(
            "sqlcmd",
            "-S",
            "127.0.0.1," + shop.server.port(),
            "-U",
            "sa",
            "-C",
            "-b",
            "-v",
            "USD=x",
            "-v",
            "EUR=y",
            "-i",
            folder.resolve("shop-setup.sql").toString());
    sqlcmd.environment().put("SQLCMDPASSWORD", TestShop.PASSWORD);

    try (Program dba = new Program(folder, sqlcmd)) {
      dba.result().exits(0);
    }

    Files.writeString(file, Files.readString(file).replace("user: sa", "user: tailrace"));
    assertThat(Result.of("run", runnable("Fir-cone-72"), "--json").exits(0).json().get("tables"))
        .hasSize(1);
  }

  @Test
  void inATerminalItAsksForWhatIsMissing() throws IOException {
    shop.addTable("other", "id int PRIMARY KEY");
    String server = shop.server.jdbcUrl("shop").replace(";databaseName=shop", "");

    Result.answering(
            List.of(server, "shop", "sa", TestShop.PASSWORD, "dbo.ord*", "my lake"),
            "init",
            "--out",
            file)
        .exits(0);

    Result.of("run", runnable(TestShop.PASSWORD)).exits(0);
    assertThat(folder.resolve("my lake/dbo").toFile().list()).containsExactly("orders");
  }

  @Test
  void aFailureWritesNothingAndNamesTheFlag() {
    assertThat(Result.of("init", "--out", file).exits(2).err()).contains("No connection is given");
    assertThat(Result.of("init", "--out", file, "--url", url("shop", "sa", "wrong")).exits(1).err())
        .contains("LOGIN_REFUSED", "--user");
    assertThat(
            Result.of(
                    "init",
                    "--out",
                    file,
                    "--tables",
                    "dbo.nope",
                    "--json",
                    "--url",
                    url("shop", "sa", TestShop.PASSWORD))
                .exits(2)
                .json()
                .at("/error/message")
                .asText())
        .contains("dbo.nope");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void eachTableGetsTheBestMethodThatIsOpenToIt() throws IOException {
    shop.server.runScript(
        """
        CREATE DATABASE plain
    GO
    USE plain
    GO
    ALTER DATABASE plain SET CHANGE_TRACKING = ON;
    CREATE TABLE dbo.keyed (id int PRIMARY KEY);
    CREATE TABLE dbo.stamped (id int NOT NULL UNIQUE, version rowversion);
    CREATE TABLE dbo.notes (body text);
    GO
    CREATE VIEW dbo.shown AS SELECT id FROM dbo.keyed""");

    JsonNode tables =
        Result.of(
                "init",
                "--out",
                file,
                "--json",
                "--tables",
                "dbo.*",
                "--url",
                url("plain", "sa", TestShop.PASSWORD))
            .exits(0)
            .json()
            .get("tables");
    shop.server.runScript(Files.readString(folder.resolve("shop-setup.sql")).replace("\uFEFF", ""));

    Map<String, String> best =
        Map.of(
            "dbo.keyed",
            "CHANGE_TRACKING",
            "dbo.stamped",
            "CURSOR",
            "dbo.notes",
            "FULL_TABLE",
            "dbo.shown",
            "FULL_TABLE");
    JsonNode run =
        Result.of("run", runnable(TestShop.PASSWORD), "--json").exits(0).json().get("tables");
    best.forEach(
        (table, method) ->
            assertThat(List.of(tables, run))
                .allMatch(listed -> listed.get(table).get("method").asText().equals(method)));
    // With no key, CDC could not match its deletes.
    assertThat(tables.at("/dbo.notes/methods")).hasToString("[\"FULL_TABLE\"]");
  }
}
