package io.tailrace.simulator.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ParserTest {
  @Test
  void statementsNeedNoSemicolonAndKnowTheirLineAndText() {
    assertThat(Parser.parse("SELECT 1 /* a /* nested */\n*/ SELECT 'it''s\n' -- b\nPRINT [x]]y];"))
        .map(located -> located.line() + " " + located.text())
        .containsExactly("1 SELECT 1", "2 SELECT 'it''s\n'", "4 PRINT [x]]y]");
  }

  @Test
  void operatorsBindAsInTsql() {
    assertThat(tree("IF NOT a = 1 + 2 * 3 - 4 OR b BETWEEN 1 AND 2 AND c IS NULL RETURN"))
        .isEqualTo(
            tree(
                "IF (NOT (a = ((1 + (2 * 3)) - 4))) OR ((b >= 1 AND b <= 2) AND (c IS NULL)) RETURN"));
    assertThat(tree("SELECT 1 UNION SELECT 2 INTERSECT SELECT 3"))
        .isEqualTo(tree("SELECT 1 UNION (SELECT 2 INTERSECT SELECT 3)"));
  }

  @Test
  void refusesWhatSqlServerRefusesByTheSameNumber() {
    Map.ofEntries(
            Map.entry("SELECT 1 +", 102),
            Map.entry("SELECT a = b = c", 102),
            Map.entry("SELECT (1 = 1)", 102),
            Map.entry("SELECT key FROM t", 156),
            Map.entry("SELECT 1 FROM t LIMIT 1", 102),
            Map.entry("SELECT 1 WHERE flag", 4145),
            Map.entry("SELECT 'open", 105),
            Map.entry("SELECT @a", 137),
            Map.entry("DECLARE @a int, @A int", 134),
            Map.entry("SELECT * FROM (SELECT a FROM t ORDER BY a) AS d", 1033),
            Map.entry("SELECT * FROM t WITH (QUICKLY)", 321),
            Map.entry("EXEC p @a = sys.f()", 102),
            Map.entry("PRINT 1 CREATE SCHEMA s", 111),
            Map.entry("BREAK", 135),
            Map.entry("INSERT t VALUES (1)" + ",(1)".repeat(1000), 10738))
        .forEach(
            (sql, number) -> assertThat(failure(sql).error().number()).as(sql).isEqualTo(number));
  }

  @Test
  void namesWhatItDoesNotImplement() {
    assertThat(failure("CREATE TRIGGER x ON t"))
        .hasMessage("The simulator does not implement CREATE TRIGGER.");
    assertThat(failure("SELECT 1\nFOR XML PATH").line()).isEqualTo(2);
  }

  @Test
  void readsANameFromAString() {
    assertThat(Name.parse("[v1.2].[lot]]s]")).contains(new Name(null, "v1.2", "lot]s"));
    assertThat(Name.parse("tempdb..#t")).contains(new Name("tempdb", null, "#t"));
    assertThat(Name.parse("[open")).isEmpty();
  }

  private static Statement tree(String sql) {
    return Parser.parse(sql).get(0).statement();
  }

  private static SyntaxError failure(String sql) {
    return catchThrowableOfType(SyntaxError.class, () -> Parser.parse(sql, List.of(), Set.of()));
  }
}
