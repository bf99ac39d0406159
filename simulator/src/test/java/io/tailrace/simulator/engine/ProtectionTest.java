package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.endpoint.Variation;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** Row-level security and dynamic data masking. */
class ProtectionTest extends ServerFixture {
  @Test
  void aPolicyFiltersTheTableForEveryoneButNotItsChangesOrItsCount() {
    track("id int PRIMARY KEY, region int");
    createPolicy("@region = 1");
    capture("INSERT t VALUES (1, 1), (2, 2)", "UPDATE t SET id += 10");

    assertThat(sa.run("SELECT id FROM t")).containsExactly("11");
    assertThat(changes("id")).containsExactly("1", "2", "1", "11");
    assertThat(sa.value("rows FROM sys.partitions WHERE object_id = OBJECT_ID('t')"))
        .isEqualTo("2");

    sa.run("ALTER SECURITY POLICY p WITH (STATE = OFF)");
    assertThat(sa.run("SELECT id FROM t")).containsExactly("2", "11");
    sa.run("ALTER SECURITY POLICY p WITH (STATE = ON); DROP SECURITY POLICY p; DROP FUNCTION f");
    assertThat(sa.run("SELECT id FROM t")).containsExactly("2", "11");
  }

  @Test
  void aPolicyIsInTheCatalogOnlyForThoseWhoMayViewItsDefinition() throws SQLException {
    sa.run("CREATE TABLE t (id int, region int); INSERT t VALUES (1, 1), (2, 2)");
    createPolicy("@region = 1 OR USER_NAME() = 'dbo'");
    SqlClient reader = reader();
    sa.run("GRANT SELECT, VIEW DEFINITION ON t TO reader");
    String policies =
        """
        SELECT p.name, p.is_enabled, OBJECT_NAME(f.target_object_id), f.predicate_type
        FROM sys.security_policies p JOIN sys.security_predicates f ON f.object_id = p.object_id""";

    assertThat(sa.run("SELECT id FROM t")).containsExactly("1", "2");
    assertThat(reader.run("SELECT id FROM t")).containsExactly("1");
    assertThat(reader.run(policies)).isEmpty();
    sa.run("GRANT VIEW DEFINITION TO reader");
    assertThat(reader.run(policies)).containsExactly("p|1|t|0");
  }

  @Test
  void aMaskHidesResultsButNotConditionsUntilUnmaskIsGranted() throws SQLException {
    SqlClient reader = maskedTable();
    String may = "HAS_PERMS_BY_NAME(DB_NAME(), 'DATABASE', 'UNMASK')";

    assertThat(reader.run("SELECT * FROM t WHERE v = 'secret'")).containsExactly("1|xxxx|7");
    assertThat(reader.run("SELECT w FROM (SELECT UPPER(v) AS w FROM t) d"))
        .containsExactly("xxxx", "NULL");
    assertThat(reader.run("SELECT v FROM cdc.dbo_t_CT")).containsExactly("xxxx", "NULL");
    assertThat(reader.value(may)).isEqualTo("0");

    sa.run("ALTER TABLE t ALTER COLUMN n ADD MASKED WITH (FUNCTION = 'default()')");
    sa.run("ALTER TABLE t ALTER COLUMN v DROP MASKED");
    assertThat(reader.run("SELECT * FROM t WHERE id = 1")).containsExactly("1|secret|0");
    assertThat(
            reader.value(
                "name FROM sys.columns WHERE is_masked = 1 AND object_id = OBJECT_ID('t')"))
        .isEqualTo("n");

    sa.run("GRANT UNMASK TO reader");
    assertThat(reader.run("SELECT * FROM t WHERE id = 1")).containsExactly("1|secret|7");
    assertThat(reader.value(may)).isEqualTo("1");
  }

  @Test
  void unmaskOnOneColumnCameWith2022() throws SQLException {
    String may = "HAS_PERMS_BY_NAME('dbo.t', 'OBJECT', 'UNMASK', 'v', 'COLUMN')";
    SqlClient reader = maskedTable();
    sa.run("GRANT UNMASK ON t (v) TO reader");
    assertThat(reader.value("v, " + may + " FROM t WHERE id = 1")).isEqualTo("secret|1");

    restart(server -> server.serverVersion(2019));
    assertThat(maskedTable().value(may)).isEqualTo("NULL");
  }

  @Test
  void theChangeTableMayLackTheMask() throws SQLException {
    restart(server -> server.vary(Variation.CHANGE_TABLE_UNMASKED));

    assertThat(maskedTable().run("SELECT v FROM cdc.dbo_t_CT")).containsExactly("secret", "NULL");
  }

  private SqlClient maskedTable() throws SQLException {
    track("id int PRIMARY KEY, v varchar(9) MASKED WITH (FUNCTION = 'default()') NULL, n int");
    capture("INSERT t VALUES (1, 'secret', 7), (2, NULL, 8)");
    SqlClient reader = reader();
    sa.run("GRANT SELECT TO reader");
    return reader;
  }

  private void createPolicy(String condition) {
    sa.run(
        "CREATE FUNCTION dbo.f (@region int) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS ok WHERE "
            + condition);
    sa.run("CREATE SECURITY POLICY p ADD FILTER PREDICATE dbo.f(region) ON dbo.t");
  }
}
