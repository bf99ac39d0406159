package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** T-SQL that people reach for when they write a scenario. */
class ScenarioTest extends ServerFixture {
  @BeforeEach
  void createTable() {
    sa.run("CREATE TABLE t (id int IDENTITY PRIMARY KEY, g int, v varchar(5))");
    sa.run("INSERT t VALUES (1, 'a'), (1, 'a'), (2, 'b'), (2, 'c')");
  }

  @Test
  void scopeIdentityLastsAcrossBatchesButNotIntoDynamicSql() {
    assertThat(sa.run("EXEC ('SELECT SCOPE_IDENTITY(); INSERT t DEFAULT VALUES')"))
        .containsExactly("NULL");
    assertThat(sa.value("SCOPE_IDENTITY(), @@IDENTITY")).isEqualTo("4|5");
  }

  @Test
  void rowsChangeThroughACommonTableOrADerivedOne() {
    sa.run(
        """
        WITH c AS (SELECT ROW_NUMBER() OVER (PARTITION BY g, v ORDER BY id) AS n FROM t) DELETE c WHERE n > 1;
        WITH c (w) AS (SELECT TOP (1) v FROM t ORDER BY id DESC) UPDATE c SET w += 'x';
        UPDATE d SET g = n FROM (SELECT g, ROW_NUMBER() OVER (ORDER BY id DESC) AS n FROM t) AS d""");
    assertThat(sa.run("SELECT * FROM t")).containsExactly("1|3|a", "3|2|b", "4|1|cx");
    sa.run(
        """
        WITH c AS (SELECT v, g FROM t WHERE g < 3)
        MERGE c USING (VALUES (1, 'm'), (3, 'n')) AS s (g, v) ON c.g = s.g
        WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.v, s.g)
        WHEN NOT MATCHED BY SOURCE THEN DELETE;""");
    assertThat(sa.run("SELECT * FROM t")).containsExactly("1|3|a", "4|1|m", "5|3|n");
  }

  @Test
  void onlyStoredColumnsOfSingleRowsChangeThatWay() {
    assertThat(sa.error("WITH c AS (SELECT g + 1 AS n FROM t) UPDATE c SET n = 1")).isEqualTo(4406);
    assertThat(sa.error("WITH c AS (SELECT g FROM t) UPDATE c SET v = 'x'")).isEqualTo(207);
    assertThat(sa.error("WITH c AS (SELECT MAX(g) AS n FROM t) DELETE c")).isEqualTo(4403);
    assertThat(sa.error("WITH c AS (SELECT DISTINCT g FROM t) DELETE c")).isEqualTo(4403);
    assertThat(sa.value("COUNT(*) FROM t")).isEqualTo("4");
  }

  @Test
  void parseReadsWhatPeopleWrite() {
    assertThat(
            sa.value(
                """
                PARSE('2024-02-29 12:34:56.1234567' AS datetime), PARSE('Monday, 13 December 2010' AS date),
                PARSE('12:30:01' AS time(0)), PARSE('1,234.50' AS decimal(9, 2) USING 'en-US'),
                TRY_PARSE('x1' AS int), TRY_PARSE('' AS date)"""))
        .isEqualTo("2024-02-29 12:34:56.123|2010-12-13|12:30:01|1234.50|NULL|NULL");
    assertThat(sa.error("SELECT PARSE('2023-02-29' AS date)")).isEqualTo(9819);
    assertThat(sa.error("SELECT PARSE(1 AS int)")).isEqualTo(8116);
    assertThat(sa.error("SELECT PARSE('1' AS varchar(5))")).isEqualTo(10761);
  }
}
