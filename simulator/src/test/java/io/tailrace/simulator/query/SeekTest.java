package io.tailrace.simulator.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SeekTest extends SqlTest {
  private static final List<String> OPERATORS = List.of("=", "=", "<", "<=", ">", ">=", "<>");

  @Test
  void everyIndexGivesWhatAHeapGives() {
    sql.does(
        """
        CREATE TABLE heap (a int NOT NULL, b int NOT NULL, c int NULL);
        CREATE TABLE keyed (a int NOT NULL, b int NOT NULL, c int NULL, PRIMARY KEY (a, b DESC));
        CREATE INDEX by_c ON keyed (c DESC, a, b);
        INSERT heap SELECT value / 8, value % 8, NULLIF(value * 7 % 9, 4) FROM GENERATE_SERIES(0, 63);
        INSERT keyed SELECT * FROM heap;
        """);
    List<String> orders =
        List.of(
            "a, b DESC",
            "a DESC, b",
            "a, b",
            "b, a",
            "c DESC, a, b",
            "c, a DESC, b DESC",
            "b DESC, a");
    Random random = new Random(41);
    for (int round = 0; round < 400; round++) {
      String where =
          Stream.generate(() -> condition(random))
              .limit(1 + random.nextInt(3))
              .collect(Collectors.joining(" AND "));
      String query =
          round % 4 == 0
              ? "SELECT MIN(%1$s), MAX(%1$s) FROM $ WHERE %2$s".formatted(column(random), where)
              : "SELECT * FROM $ WHERE "
                  + where
                  + " ORDER BY "
                  + orders.get(random.nextInt(orders.size()));
      String expected = sql.run(query.replace("$", "heap"));
      assertThat(expected).doesNotContain("error");
      sql.gives(query.replace("$", "keyed"), expected);
    }
  }

  /** A scan or a sort would meet the locked row and time out. */
  @Test
  void seeksTouchOnlyTheRowsThatTheyNeed() throws SQLException {
    sql.does(
        """
        CREATE TABLE t (code varchar(10) COLLATE Latin1_General_CI_AS, n bigint, v int, PRIMARY KEY (code, n));
        INSERT t VALUES ('a', 1, 0), ('a', 2, 0), ('a', 3, 0), ('m', 1, 0), ('z', 1, 0), ('z', 2, 0);
        SET LOCK_TIMEOUT 0;
        """);
    connect().does("BEGIN TRAN; UPDATE t SET v = 1 WHERE code = 'm'");

    sql.fails("SELECT COUNT(*) FROM t WHERE v = 0", 1222);
    sql.gives(
        "SELECT n FROM t WHERE code = CAST(N'A' COLLATE Latin1_General_CI_AS AS varchar(10)) AND n > 1",
        "2 3");
    sql.gives("DECLARE @c nvarchar(5) = 'n'; SELECT n FROM t WHERE @c < code", "1 2");
    sql.gives("SELECT COUNT(*) FROM t WHERE code IN ('z', 'a', 'A')", "5");
    sql.gives("SELECT TOP (2) n FROM t ORDER BY code DESC, n DESC", "2 1");
    sql.gives("SELECT n FROM t ORDER BY code, n OFFSET 2 ROWS FETCH NEXT 1 ROWS ONLY", "3");
    sql.gives("SELECT MIN(code), MAX(code) FROM t", "a,z");
    sql.gives("SELECT t.n FROM (VALUES ('z')) AS k(code) JOIN t ON t.code = k.code", "1 2");
    sql.gives("SELECT * FROM t WHERE 1 = 0", "");
    sql.does("UPDATE t SET v = 2 WHERE code = 'a' AND n = 3; DELETE t WHERE code > 'm'");
  }

  @Test
  void seeksInTheServersOrderOfGuids() {
    sql.gives(
        """
        CREATE TABLE g (id uniqueidentifier PRIMARY KEY, n int);
        INSERT g VALUES ('01020304-0506-0708-090A-0000000000FF', 3),
          ('EE000000-0000-0000-0000-000000000001', 1), ('7A000000-0000-0000-0000-000000000080', 2);
        SELECT n FROM g WHERE id > 'EE000000-0000-0000-0000-000000000001' ORDER BY id;
        """,
        "2 3");
  }

  @Test
  void loadsChangesAndJoinsLargeTables() {
    sql.does(
        """
        CREATE TABLE big (id int PRIMARY KEY, v int NOT NULL, note varchar(20));
        INSERT big SELECT value, 0, CONCAT('row ', value) FROM GENERATE_SERIES(1, 400000);
        UPDATE big SET v = id % 10;
        SELECT id AS other INTO heap FROM big WHERE v < 5;
        DELETE big WHERE NOT EXISTS (SELECT 1 FROM heap WHERE other = id);
        """);
    sql.gives("SELECT COUNT(*), SUM(v) FROM big JOIN heap ON other = id", "200000,400000");
    sql.gives(
        "SELECT COUNT(*), MAX(id) FROM (SELECT id, NTILE(2) OVER (ORDER BY id) AS tile FROM big) AS t GROUP BY tile ORDER BY tile",
        "100000,200000 100000,400000");
  }

  private static String column(Random random) {
    return List.of("a", "b", "c").get(random.nextInt(3));
  }

  private static String condition(Random random) {
    String column = column(random);
    String operator = OPERATORS.get(random.nextInt(OPERATORS.size()));
    return switch (random.nextInt(5)) {
      case 0 -> "%s IN (%s, %s, %s)".formatted(column, value(random), value(random), value(random));
      case 1 -> value(random) + " " + operator + " " + column;
      default -> column + " " + operator + " " + value(random);
    };
  }

  private static String value(Random random) {
    int number = random.nextInt(10) - 1;
    return switch (random.nextInt(12)) {
      case 0 -> "NULL";
      case 1 -> number + ".5";
      case 2 -> "CAST(" + number + " AS bigint)";
      default -> String.valueOf(number);
    };
  }
}
