package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DefinitionTest extends ServerFixture {
  @Test
  void theCatalogDescribesColumnsAndIndexes() {
    sa.run("CREATE TYPE dbo.weight FROM decimal(9,3) NOT NULL");
    sa.run(
        """
        CREATE TABLE t (twice AS id * 2, id int CONSTRAINT pk PRIMARY KEY NONCLUSTERED, mass weight,
          code nvarchar(5) COLLATE Greek_CI_AS);
        CREATE UNIQUE INDEX ux ON t (code DESC) INCLUDE (mass) WHERE code IS NOT NULL""");

    assertThat(
            sa.run(
                """
                SELECT c.name, y.name, TYPE_NAME(c.system_type_id), c.max_length, c.scale, c.is_nullable, c.collation_name
                FROM sys.columns c JOIN sys.types y ON y.user_type_id = c.user_type_id ORDER BY column_id"""))
        .containsExactly(
            "twice|int|int|4|0|1|NULL",
            "id|int|int|4|0|0|NULL",
            "mass|weight|decimal|5|3|0|NULL",
            "code|nvarchar|nvarchar|10|0|1|Greek_CI_AS");
    assertThat(sa.run("SELECT name, type_desc, is_primary_key, has_filter FROM sys.indexes"))
        .containsExactly("NULL|HEAP|0|0", "pk|NONCLUSTERED|1|0", "ux|NONCLUSTERED|0|1");
    assertThat(
            sa.run(
                "SELECT column_id, key_ordinal, is_descending_key, is_included_column FROM sys.index_columns WHERE index_id = 3"))
        .containsExactly("4|1|1|0", "3|0|0|1");
    assertThat(sa.error("DROP TYPE weight")).isEqualTo(3732);
  }

  @Test
  void everySystemViewSendsValuesOfItsDeclaredTypes() {
    track(
        "id int IDENTITY PRIMARY KEY, parent int REFERENCES t, v int DEFAULT 1 CHECK (v > 0), w AS v + 1");
    capture("INSERT t DEFAULT VALUES");
    for (String view :
        """
        sys.schemas sys.objects sys.tables sys.key_constraints sys.check_constraints sys.default_constraints
        sys.foreign_keys sys.columns sys.computed_columns sys.identity_columns sys.types sys.indexes
        sys.index_columns sys.partitions sys.dm_db_partition_stats sys.databases sys.database_recovery_status
        sys.time_zone_info sys.configurations sys.dm_server_services sys.server_principals
        sys.database_principals sys.database_role_members sys.dm_cdc_log_scan_sessions
        INFORMATION_SCHEMA.TABLES INFORMATION_SCHEMA.COLUMNS"""
            .split("\\s+", -1)) {
      assertThat(sa.run("SELECT * FROM " + view)).as(view).isNotEmpty();
    }
  }

  @Test
  void oldRowsTakeADefaultOnlyIfTheyMustOrAreToldTo() {
    sa.run("CREATE TABLE t (id int); INSERT t VALUES (1)");
    sa.run(
        "ALTER TABLE t ADD a int DEFAULT 1, b int DEFAULT 2 WITH VALUES, c int NOT NULL DEFAULT 3");
    assertThat(sa.value("* FROM t")).isEqualTo("1|NULL|2|3");
    assertThat(sa.error("ALTER TABLE t ADD d int NOT NULL")).isEqualTo(4901);
  }

  @Test
  void refusesWhatWouldBreakAnotherObject() {
    sa.run(
        """
        CREATE TABLE parent (id int CONSTRAINT pk PRIMARY KEY, v int CONSTRAINT df DEFAULT 0, w int, x AS w + 1);
        CREATE TABLE child (id int CONSTRAINT fk REFERENCES parent)""");
    Map.of(
            "DROP TABLE parent", 3726,
            "TRUNCATE TABLE parent", 4712,
            "ALTER TABLE parent DROP CONSTRAINT pk", 3725,
            "ALTER TABLE parent DROP COLUMN v", 5074,
            "ALTER TABLE parent ALTER COLUMN w bigint", 5074,
            "CREATE TABLE other (id int CONSTRAINT pk PRIMARY KEY)", 2714,
            "CREATE TABLE other (id int NULL PRIMARY KEY)", 8111,
            "CREATE TABLE other (id int, ID int)", 2705,
            "CREATE TABLE none.other (id int)", 2760,
            "INSERT child VALUES (1)", 547)
        .forEach((sql, number) -> assertThat(sa.error(sql)).as(sql).isEqualTo(number));

    sa.run(
        "ALTER TABLE parent DROP CONSTRAINT df, COLUMN v; ALTER TABLE child DROP fk; DROP TABLE IF EXISTS parent, none");
    assertThat(sa.run("SELECT name FROM sys.objects")).containsExactly("child");
  }

  @Test
  void aDenialBeatsAGrantAtAnyLevel() throws SQLException {
    sa.run("CREATE TABLE t (id int, secret int)");
    SqlClient reader = reader();
    assertThat(reader.value("OBJECT_ID('t'), (SELECT COUNT(*) FROM sys.columns)"))
        .isEqualTo("NULL|0");
    assertThat(reader.error("SELECT id FROM t")).isEqualTo(229);

    sa.run(
        "CREATE ROLE staff; GRANT SELECT ON SCHEMA::dbo TO staff; EXEC sp_addrolemember 'staff', 'reader'; DENY SELECT (secret) ON t TO reader");
    assertThat(reader.run("SELECT id FROM t")).isEmpty();
    assertThat(reader.error("SELECT * FROM t")).isEqualTo(230);
    assertThat(
            reader.value(
                "IS_MEMBER('staff'), HAS_PERMS_BY_NAME('dbo.t', 'OBJECT', 'SELECT', 'secret', 'COLUMN')"))
        .isEqualTo("1|0");
    assertThat(reader.error("INSERT t VALUES (1, 1)")).isEqualTo(229);
    assertThat(reader.error("DROP TABLE t")).isEqualTo(3701);
    assertThat(reader.error("GRANT SELECT ON t TO reader")).isEqualTo(15247);

    sa.run("REVOKE SELECT ON t FROM reader");
    assertThat(reader.run("SELECT * FROM t")).isEmpty();
  }

  @Test
  void aLoginEntersOnlyWhereItHasAUser() throws SQLException {
    SqlClient reader = reader();
    sa.run("CREATE DATABASE other");
    assertThat(reader.error("USE other")).isEqualTo(916);
    assertThat(refusal("reader", "other")).isEqualTo(4060);
    sa.run("ALTER LOGIN reader WITH PASSWORD = 'changed'");
    assertThat(refusal("reader", "shop")).isEqualTo(18456);
  }

  private int refusal(String login, String database) {
    try {
      connect(login, database);
    } catch (SQLException refused) {
      return refused.getErrorCode();
    }
    throw new AssertionError("The login succeeded.");
  }
}
