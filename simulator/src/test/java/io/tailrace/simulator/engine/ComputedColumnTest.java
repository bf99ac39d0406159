package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComputedColumnTest extends ServerFixture {
  private static final String DEFINITION =
      "definition FROM sys.computed_columns WHERE object_id = OBJECT_ID('t')";

  /** The first three have the form that scripts of AdventureWorks show. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      ISNULL(p * (1.0 - p) * n, 0.0) ; (isnull(([p]*((1.0)-[p]))*[n],(0.0))) ; 1|1
      ISNULL(p + p + p, 0) ; (isnull(([p]+[p])+[p],(0))) ; 1|1
      ISNULL(N'SO' + CAST(n AS nvarchar(23)), N'it''s') ; (isnull(N'SO'+CONVERT([nvarchar](23),[n]),N'it''s')) ; 1|1
      n - (n - -1) + -n * 2 ; (([n]-([n]-(-1)))+( -[n])*(2)) ; 1|1
      IIF(n IN (1, 5) AND d IS NOT NULL, 1, 0) ; (case when ([n]=(5) OR [n]=(1)) AND [d] IS NOT NULL then (1) else (0) end) ; 1|1
      YEAR(DATEADD(day, n, d)) ; (datepart(year,dateadd(day,[n],[d]))) ; 1|1
      CAST(SQRT(n) AS int) ; (CONVERT([int],sqrt([n]))) ; 1|0
      CONVERT(char(8), d, 112) ; (CONVERT([char](8),[d],(112))) ; 1|1
      CONVERT(char(20), d) ; (CONVERT([char](20),[d])) ; 0|1
      DATEPART(weekday, d) ; (datepart(weekday,[d])) ; 0|1
      DATEDIFF(day, d, CURRENT_TIMESTAMP) ; (datediff(day,[d],getdate())) ; 0|1
      """)
  void itsDefinitionGivesItsValueOverTheChangeTable(
      String written, String stored, String properties) {
    track("n int PRIMARY KEY, p money, d datetime, c AS " + written);
    sa.run("INSERT t VALUES (5, 0.25, '2024-02-29'); EXEC sys.sp_cdc_scan");

    assertThat(sa.value(DEFINITION)).isEqualTo(stored);
    assertThat(
            sa.value(
                "COLUMNPROPERTY(OBJECT_ID('t'), 'c', 'IsDeterministic'), COLUMNPROPERTY(OBJECT_ID('t'), 'c', 'IsPrecise')"))
        .isEqualTo(properties);
    assertThat(changes("c, " + stored)).containsExactly("NULL|" + sa.value("c FROM t"));
    assertThat(sa.value("x.c FROM cdc.dbo_t_CT CROSS APPLY (SELECT " + stored + " AS c) AS x"))
        .isEqualTo(sa.value("c FROM t"));
  }

  @Test
  void onlyThoseWhoMayViewTheDefinitionGetIt() throws SQLException {
    SqlClient reader = reader();
    sa.run("CREATE TABLE t (n int, c AS n + 1 PERSISTED); GRANT SELECT ON t TO reader");
    assertThat(reader.value("is_persisted, " + DEFINITION)).isEqualTo("1|NULL");

    sa.run("GRANT VIEW DEFINITION ON t TO reader");
    assertThat(reader.value(DEFINITION)).isEqualTo("([n]+(1))");
    assertThat(reader.value("COLUMNPROPERTY(OBJECT_ID('t'), 'n', 'IsDeterministic')"))
        .isEqualTo("NULL");
  }

  @Test
  void refusesASubqueryAndAPersistedValueThatVaries() {
    assertThat(sa.error("CREATE TABLE t (n int, c AS (SELECT 1))")).isEqualTo(1046);
    assertThat(sa.error("CREATE TABLE t (n int, c AS NEWID() PERSISTED)")).isEqualTo(4936);
  }
}
