package io.tailrace.sqlserver.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionStringTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:sqlserver://db:1433;databaseName=shop;user=u;password={pine;}}cone=71}",
        "Data Source=tcp:db,1433; Initial Catalog=shop; User ID=u; Password=\"pine;}cone=71\"; Pooling=true",
        "server=db,1433;database=shop;uid=u;password='pine;}cone=71';",
        "DRIVER={ODBC Driver 18 for SQL Server};SERVER=db;PORT=1433;DATABASE=shop;UID=u;PWD={pine;}}cone=71}"
      })
  void setsTheLoginApartInEachDialect(String text) {
    assertThat(ConnectionString.parse(text))
        .isEqualTo(
            new ConnectionString(
                "jdbc:sqlserver://db:1433;databaseName=shop",
                "u",
                "pine;}cone=71",
                "shop",
                Map.of()));
  }

  @Test
  void translatesInstancesAndSecuritySettings() {
    assertThat(
            ConnectionString.parse(
                    "Server=(local)\\SQLEXPRESS;Database=a=b;Encrypt=Mandatory;Trust Server Certificate=yes;Trusted_Connection=SSPI")
                .url())
        .isEqualTo(
            "jdbc:sqlserver://localhost\\SQLEXPRESS;databaseName={a=b};encrypt=true;trustServerCertificate=true;integratedSecurity=true");
  }

  @Test
  void takesTokensOutOfTheUrl() {
    ConnectionString parsed = ConnectionString.parse("jdbc:sqlserver://db;accessToken=pine");

    assertThat(parsed.url()).isEqualTo("jdbc:sqlserver://db");
    assertThat(parsed.secrets()).isEqualTo(Map.of("accessToken", "pine"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:sqlserver://db;password=pine;}cone=71",
        "jdbc:sqlserver://db;password={pine;cone=71",
        "jdbc:sqlserver://u:pine@db",
        "jdbc:postgresql://db/shop?password=pine",
        "Server=db;Password=pine;cone=71",
        "DSN=shop;PWD=pine",
        "Password=pine"
      })
  void refusesWithoutRepeatingTheText(String text) {
    assertThatThrownBy(() -> ConnectionString.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContainingAny("pine", "cone");
  }

  @Test
  void givesAUrlThatReadsBackOrAClearErrorForAnyText() {
    List<String> pieces =
        List.of(
            ";",
            ";",
            "=",
            "{",
            "}",
            "'",
            "\"",
            " ",
            ",",
            "1",
            "a",
            ";Database=",
            ";pwd=",
            ";Driver=");
    Random random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
      StringBuilder text = new StringBuilder(round % 2 == 0 ? "Server=db" : "jdbc:sqlserver://db");
      random.ints(random.nextInt(7), 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
      ConnectionString parsed;
      try {
        parsed = ConnectionString.parse(text.toString());
      } catch (IllegalArgumentException e) {
        assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class);
        continue;
      }
      assertThat(ConnectionString.parse(parsed.url()).database())
          .as("%s", text)
          .isEqualTo(parsed.database());
      accepted++;
    }
    assertThat(accepted).isGreaterThan(500);
  }
}
