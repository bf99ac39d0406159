package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewTest extends ServerFixture {
  @BeforeEach
  void createView() {
    sa.run(
        """
        CREATE TABLE item (id int PRIMARY KEY, kind int, price money NOT NULL);
        CREATE TABLE kind (id int PRIMARY KEY, name varchar(9) NOT NULL);
        INSERT item SELECT value, value % 3, value FROM GENERATE_SERIES(1, 100);
        INSERT kind VALUES (1, 'one'), (2, 'two')""");
    sa.run(
        "CREATE VIEW v AS SELECT i.id, k.name, i.price * 2 AS twice FROM item i LEFT JOIN kind k ON k.id = i.kind WHERE i.id <> 4");
  }

  @Test
  void comparisonsAndOrderReachTheIndexOfItsTable() {
    assertThat(sa.run("SELECT TOP (3) * FROM dbo.v WHERE v.id > 2 ORDER BY id"))
        .containsExactly("3|NULL|6.0000", "5|two|10.0000", "6|NULL|12.0000");
    assertThat(simulator.rowsExamined(sa.value("APP_NAME()"))).isEqualTo(5);
  }

  @Test
  void aConditionAppliesAfterWhatTheViewDoes() {
    sa.run("CREATE VIEW firsts (n) AS SELECT TOP (5) id FROM v ORDER BY id");
    sa.run(
        "CREATE VIEW counts AS SELECT name, COUNT(*) AS n FROM v GROUP BY name UNION ALL SELECT 'x', 0");

    assertThat(sa.run("SELECT n FROM firsts WHERE n > 3")).containsExactly("5", "6");
    assertThat(sa.run("SELECT name FROM counts WHERE n < 33")).containsExactly("x");
    assertThat(sa.value("COUNT(*) FROM v WHERE name = 'two' AND twice < 20")).isEqualTo("3");
    assertThat(
            sa.run(
                "SELECT MAX(v.id) FROM kind JOIN v ON v.name = kind.name GROUP BY kind.id ORDER BY kind.id"))
        .containsExactly("100", "98");
  }

  @Test
  void isInTheCatalogButIsNoTable() {
    assertThat(sa.run("SELECT name, type, type_desc FROM sys.views")).containsExactly("v|V |VIEW");
    assertThat(sa.run("SELECT name FROM sys.tables")).containsExactly("item", "kind");
    assertThat(
            sa.run(
                "SELECT name, TYPE_NAME(system_type_id), is_nullable FROM sys.columns WHERE object_id = OBJECT_ID('v', 'V')"))
        .containsExactly("id|int|0", "name|varchar|1", "twice|money|1");
    assertThat(
            sa.value(
                "OBJECT_ID('v', 'U'), COUNT(*) FROM sys.partitions WHERE object_id = OBJECT_ID('v')"))
        .isEqualTo("NULL|0");
  }

  @Test
  void alteringKeepsItsIdAndRollsBack() {
    String id = sa.value("OBJECT_ID('v')");
    sa.run("ALTER VIEW v AS SELECT * FROM kind");
    sa.run("BEGIN TRAN");
    sa.run("CREATE OR ALTER VIEW v AS SELECT 1 AS one");
    sa.run("ROLLBACK; ALTER TABLE kind ADD later int");

    assertThat(sa.value("OBJECT_ID('v'), * FROM v WHERE id = 1")).isEqualTo(id + "|1|one");
    sa.run("DROP TABLE kind");
    assertThat(sa.error("SELECT * FROM v")).isEqualTo(208);
    sa.run("DROP VIEW v");
    assertThat(sa.value("OBJECT_ID('v')")).isEqualTo("NULL");
  }

  @Test
  void aGrantOnTheViewIsEnoughAndOneOnItsTablesIsNot() throws SQLException {
    SqlClient reader = reader();
    sa.run("GRANT SELECT ON item TO reader; GRANT SELECT ON kind TO reader");
    assertThat(reader.error("SELECT id FROM v")).isEqualTo(229);

    sa.run("DENY SELECT ON item TO reader; GRANT SELECT ON v TO reader");
    assertThat(reader.value("COUNT(*), HAS_PERMS_BY_NAME('dbo.v', 'OBJECT', 'SELECT') FROM v"))
        .isEqualTo("99|1");
    assertThat(reader.error("SELECT * FROM v, item")).isEqualTo(229);
  }

  @Test
  void namesAreThoseOfItsSchemaAndHintsReachItsTables() throws SQLException {
    sa.run("CREATE SCHEMA s");
    sa.run("CREATE TABLE s.item (id int); INSERT s.item VALUES (7)");
    sa.run("CREATE VIEW s.v AS SELECT id FROM item");
    connect("sa", "shop").run("BEGIN TRAN; UPDATE s.item SET id = 8");

    assertThat(sa.run("USE master; SELECT id FROM shop.s.v WITH (NOLOCK)")).containsExactly("8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      111 | SELECT 1; CREATE VIEW w AS SELECT 1 AS one
      2714 | CREATE VIEW item AS SELECT 1 AS one
      2010 | ALTER VIEW item AS SELECT 1 AS one
      208 | ALTER VIEW w AS SELECT 1 AS one
      4511 | CREATE VIEW w AS SELECT 1
      4506 | CREATE VIEW w AS SELECT * FROM item, kind
      1033 | CREATE VIEW w AS SELECT id FROM item ORDER BY id
      3705 | DROP TABLE v
      22107 | SELECT * FROM CHANGETABLE(CHANGES v, 0) AS ct
      50000 | DELETE v
      """)
  void refuses(int number, String sql) {
    assertThat(sa.error(sql)).isEqualTo(number);
  }
}
