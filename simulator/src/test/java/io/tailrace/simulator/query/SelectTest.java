package io.tailrace.simulator.query;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SelectTest extends SqlTest {
  @BeforeEach
  void createTables() {
    sql.does(
        """
        CREATE TABLE team (id int PRIMARY KEY, name varchar(10) NOT NULL);
        CREATE TABLE player (id int PRIMARY KEY, team int NULL, name nvarchar(10), pay decimal(6,2));
        INSERT team VALUES (1, 'red'), (2, 'Blue'), (3, 'green');
        INSERT player VALUES (1, 1, 'ann', 10), (2, 1, 'Bob', 20.5), (3, 2, 'bob ', 20.5), (4, NULL, 'cy', NULL);
        """);
  }

  @Test
  void conditionsHaveThreeValues() {
    sql.gives("SELECT id FROM player WHERE NOT (team = 1)", "3");
    sql.gives("SELECT id FROM player WHERE team = 2 OR pay IS NULL", "3 4");
    sql.gives("SELECT id FROM player WHERE NOT (team = 1 AND id = 1)", "2 3 4");
    sql.gives("SELECT id FROM team WHERE id NOT IN (1, NULL)", "");
    sql.gives("SELECT id FROM team WHERE id NOT IN (SELECT team FROM player)", "");
    sql.gives(
        "SELECT id FROM player WHERE team NOT IN (SELECT id FROM team WHERE id > 9)", "1 2 3 4");
    sql.gives("SELECT id FROM player WHERE name = 'BOB' AND pay BETWEEN 20 AND 21", "2 3");
    sql.gives(
        "SELECT id FROM team WHERE name LIKE '%e_' AND name NOT LIKE 'r!%' ESCAPE '!'", "1 3");
  }

  @Test
  void expressionsTakeTheirCommonType() {
    sql.gives(
        "SELECT CASE WHEN 1 = 1 THEN 1 ELSE 2.50 END, COALESCE(NULL, '7', 1), NULLIF(2, 2)",
        "1.00,7,null");
    sql.gives(
        "SELECT IIF(1 = 1, 1, 1 / 0), TRY_CAST('x' AS int), -7 / 2, 'a' + NULL", "1,null,-3,null");
    sql.gives(
        "SELECT CONVERT(varchar(30), CAST('2024-02-29 23:59:59.997' AS datetime), 126)",
        "2024-02-29T23:59:59.997");
    sql.gives("SELECT id FROM player WHERE name COLLATE Latin1_General_CS_AS = 'bob'", "3");
    sql.gives(
        "SELECT n.ToString(), p.STSrid FROM (SELECT hierarchyid::Parse('/2/7/') AS n, geography::Point(10, 20, 4269) AS p) AS t",
        "/2/7/,4269");
  }

  @Test
  void joinsKeepTheRowsThatTheirKindSays() {
    String ids = "SELECT t.id, p.id FROM team t %s JOIN player p ON p.team = t.id %s ORDER BY 1, 2";
    sql.gives(ids.formatted("INNER", ""), "1,1 1,2 2,3");
    sql.gives(ids.formatted("LEFT", ""), "1,1 1,2 2,3 3,null");
    sql.gives(ids.formatted("RIGHT", ""), "null,4 1,1 1,2 2,3");
    sql.gives(ids.formatted("FULL", ""), "null,4 1,1 1,2 2,3 3,null");
    sql.gives(ids.formatted("LEFT", "AND t.id = 2"), "1,null 2,3 3,null");
    sql.gives(ids.formatted("LEFT", "WHERE p.id IS NULL"), "3,null");
    sql.gives("SELECT COUNT(*) FROM team a, team b, player WHERE a.id < b.id", "12");
    sql.gives(
        "SELECT t.id, x.id FROM team t OUTER APPLY (SELECT TOP (1) id FROM player WHERE team = t.id ORDER BY pay DESC) x",
        "1,2 2,3 3,null");
    sql.gives(
        "SELECT id, v FROM team CROSS APPLY (VALUES (id), (id * 10)) AS x(v) WHERE id < 3",
        "1,1 1,10 2,2 2,20");
  }

  @Test
  void subqueriesSeeTheOuterRow() {
    sql.gives("SELECT (SELECT COUNT(*) FROM player WHERE team = t.id) FROM team t", "2 1 0");
    sql.gives(
        "SELECT id FROM team t WHERE NOT EXISTS (SELECT * FROM player p WHERE p.team = t.id)", "3");
    sql.gives(
        "SELECT (SELECT MAX(x) FROM (SELECT p.id + t.id AS x FROM player p) AS d) FROM team t",
        "5 6 7");
    sql.fails("SELECT (SELECT id FROM team)", 512);
    sql.fails("SELECT (SELECT id, name FROM team)", 116);
  }

  @Test
  void groupsByCollationAndIgnoresNulls() {
    sql.gives(
        "SELECT COUNT(*), COUNT(pay), COUNT(DISTINCT name), SUM(pay), AVG(pay), AVG(id) FROM player",
        "4,3,3,51.00,17.000000,2");
    sql.gives("SELECT COUNT_BIG(*), SUM(id), MIN(id) FROM player WHERE id > 9", "0,null,null");
    sql.gives(
        "SELECT team, COUNT(*) FROM player GROUP BY team ORDER BY COUNT(*) DESC, team",
        "1,2 null,1 2,1");
    sql.gives(
        "SELECT UPPER(p.name), MAX(id) FROM player p GROUP BY upper(name) HAVING COUNT(*) > 1",
        "BOB,3");
    sql.gives(
        "SELECT STRING_AGG(name, '|') WITHIN GROUP (ORDER BY name) FROM team", "Blue|green|red");
    sql.fails("SELECT name, COUNT(*) FROM player GROUP BY team", 8120);
    sql.fails("SELECT SUM(value) FROM GENERATE_SERIES(2000000000, 2000000001)", 8115);
    sql.fails("SELECT SUM(name) FROM team", 8117);
    sql.fails("SELECT id FROM team WHERE COUNT(*) > 1", 147);
  }

  @Test
  void ordersAndLimits() {
    sql.gives("SELECT name FROM team ORDER BY name", "Blue green red");
    sql.gives("SELECT -id AS id FROM team ORDER BY id", "-3 -2 -1");
    sql.gives("SELECT TOP (1) WITH TIES id FROM player ORDER BY pay DESC", "2 3");
    sql.gives("SELECT TOP 34 PERCENT id FROM team ORDER BY id DESC", "3 2");
    sql.gives("SELECT id FROM player ORDER BY pay, id OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY", "1 2");
    sql.gives("SELECT DISTINCT pay FROM player ORDER BY pay DESC", "20.50 10.00 null");
    sql.fails("SELECT DISTINCT pay FROM player ORDER BY id", 145);
    sql.fails("DECLARE @n int = -1; SELECT TOP (@n) id FROM team", 127);
    assertThat(
            sql.run("SELECT CHECKSUM(NEWID()) AS c FROM GENERATE_SERIES(1, 50) ORDER BY c")
                .split(" ", -1))
        .extracting(Integer::parseInt)
        .hasSize(50)
        .doesNotHaveDuplicates()
        .isSorted();
  }

  @Test
  void combinesSets() {
    sql.gives("SELECT team FROM player UNION SELECT id FROM team ORDER BY team DESC", "3 2 1 null");
    sql.gives("SELECT NULL UNION ALL SELECT 'a' UNION ALL SELECT 'a'", "null a a");
    sql.gives("SELECT team FROM player EXCEPT SELECT id FROM team", "null");
    sql.gives("SELECT team FROM player INTERSECT SELECT id FROM team", "1 2");
    sql.fails("SELECT 1 UNION SELECT 1, 2", 205);
  }

  @Test
  void computesWindows() {
    sql.gives(
        "SELECT NTILE(3) OVER (ORDER BY value) FROM GENERATE_SERIES(1, 8)", "1 1 1 2 2 2 3 3");
    sql.gives("SELECT NTILE(5) OVER (ORDER BY id) FROM team", "1 2 3");
    sql.gives(
        "SELECT RANK() OVER (ORDER BY pay DESC), DENSE_RANK() OVER (ORDER BY pay DESC), ROW_NUMBER() OVER (PARTITION BY team ORDER BY id) FROM player ORDER BY id",
        "3,2,1 1,1,2 1,1,1 4,3,1");
    sql.gives(
        "SELECT LAG(id) OVER (ORDER BY id), LEAD(id, 2, 0) OVER (ORDER BY id) FROM team",
        "null,3 1,0 2,0");
    sql.gives(
        "SELECT SUM(id) OVER (ORDER BY pay), COUNT(*) OVER () FROM player ORDER BY id",
        "5,4 10,4 10,4 4,4");
    sql.gives(
        "SELECT SUM(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM player",
        "1 3 5 7");
    sql.gives("SELECT SUM(COUNT(*)) OVER (ORDER BY team) FROM player GROUP BY team", "1 3 4");
    sql.gives(
        "SELECT TOP (2) ROW_NUMBER() OVER (ORDER BY (SELECT NULL)) FROM GENERATE_SERIES(1, 2000000000) a, team",
        "1 2");
  }

  @Test
  void commonTablesCanBeUsedTwiceOrRecur() {
    sql.gives(
        "WITH c(n) AS (SELECT id FROM team) SELECT a.n, b.n FROM c a JOIN c b ON b.n = a.n + 1",
        "1,2 2,3");
    sql.gives(
        "WITH c AS (SELECT 1 AS n UNION ALL SELECT n * 2 FROM c WHERE n < 8) SELECT n FROM c",
        "1 2 4 8");
    sql.gives(
        "WITH c AS (SELECT 1 AS n UNION ALL SELECT t.id FROM team t JOIN c ON t.id = c.n + 1) SELECT n FROM c",
        "1 2 3");
    sql.fails("WITH c AS (SELECT 1 AS n UNION ALL SELECT n FROM c) SELECT COUNT(*) FROM c", 530);
  }

  @Test
  void assignsVariablesRowByRow() {
    sql.gives(
        "DECLARE @s varchar(20) = ''; SELECT @s += name FROM team ORDER BY name; SELECT @s",
        "Bluegreenred");
    sql.gives("DECLARE @n int = 7; SELECT @n = id FROM team WHERE id > 9; SELECT @n", "7");
    sql.fails("DECLARE @n int; SELECT @n = id, name FROM team", 141);
  }

  @Test
  void makesRowsFromFunctionsAndIntoTables() {
    sql.gives("SELECT value FROM GENERATE_SERIES(3, 1)", "3 2 1");
    sql.gives("SELECT value FROM GENERATE_SERIES(0.0, 1.0, 0.4)", "0.0 0.4 0.8");
    sql.gives("SELECT value FROM STRING_SPLIT('a,,b', ',')", "a  b");
    sql.gives(
        "SELECT id, name INTO #copy FROM team WHERE id > 1; SELECT * FROM #copy", "2,Blue 3,green");
  }

  @Test
  void refusesNamesThatDoNotBind() {
    sql.fails("SELECT nothing FROM team", 207);
    sql.fails("SELECT name FROM team, player", 209);
    sql.fails("SELECT team.id FROM team t", 4104);
    sql.fails("SELECT 1 FROM team, team", 1013);
    sql.fails("SELECT * FROM (SELECT 1) AS d", 8155);
    sql.fails("SELECT NO_SUCH(1)", 195);
    sql.gives("SELECT dbo.team.ID FROM TEAM WHERE team.id = 1", "1");
  }
}
