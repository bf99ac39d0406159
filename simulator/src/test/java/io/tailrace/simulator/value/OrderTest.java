package io.tailrace.simulator.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OrderTest {
  private static final SqlType TEXT = SqlType.nvarchar(100);

  private static void assertAscending(SqlType type, String... texts) {
    Comparator<Object> order = Values.comparator(type);
    Converter parse = Conversions.explicit(TEXT, type);
    for (int i = 0; i < texts.length; i++) {
      for (int j = 0; j < texts.length; j++) {
        assertThat(Integer.signum(order.compare(parse.convert(texts[i]), parse.convert(texts[j]))))
            .as("%s against %s", texts[i], texts[j])
            .isEqualTo(Integer.compare(i, j));
      }
    }
  }

  private static SqlType varchar(String collation) {
    return SqlType.varchar(20).withCollation(Collation.named(collation));
  }

  @Test
  void windowsCollationsPassOverHyphensAndSqlCollationsDoNot() {
    assertAscending(
        varchar("Latin1_General_CI_AS"),
        null,
        "",
        "_",
        "9",
        "ab",
        "ac",
        "a-c",
        "AD",
        "e",
        "é",
        "ea",
        "Z");
    assertAscending(varchar("SQL_Latin1_General_CP1_CI_AS"), "a-c", "ab");
    assertAscending(TEXT, "ab", "a-c");
  }

  @Test
  void caseOnlyBreaksTiesUnlessTheCollationIsBinary() {
    assertAscending(varchar("Latin1_General_CS_AS"), "a", "A", "ab", "Ab", "b");
    assertAscending(varchar("Latin1_General_BIN2"), "A", "B", "a", "€", "é");
  }

  @Test
  void caseAndTrailingSpacesDoNotCountByDefault() {
    assertThat(Collation.DEFAULT.equal("ab", "AB  ")).isTrue();
    assertThat(Collation.DEFAULT.equal("ab", " ab")).isFalse();
    assertThat(Collation.DEFAULT.equal("e", "é")).isFalse();
    assertThat(Collation.named("latin1_general_ci_ai").equal("E", "é")).isTrue();
  }

  @Test
  void theLastGroupOfAGuidCountsMost() {
    assertAscending(
        SqlType.UNIQUEIDENTIFIER,
        "01000000-0000-0000-0000-000000000000",
        "00000001-0000-0000-0000-000000000000",
        "00000000-0100-0000-0000-000000000000",
        "00000000-0000-00FF-0000-000000000000",
        "00000000-0000-0000-0001-000000000000",
        "00000000-0000-0000-FF00-000000000000",
        "00000000-0000-0000-0000-000000000001",
        "00000000-0000-0000-0000-FF0000000000");
  }

  @Test
  void hierarchyIdsSortDepthFirstAndReadBack() {
    String[] paths = {
      "/",
      "/-4294971465/",
      "/-4169/",
      "/-73/",
      "/-9/",
      "/-1/",
      "/0/",
      "/1/",
      "/1/1/",
      "/1.5/",
      "/3/",
      "/3.0/",
      "/4/",
      "/15/",
      "/79/",
      "/80/",
      "/1104/",
      "/5200/",
      "/4294972496/"
    };
    assertAscending(SqlType.HIERARCHYID, paths);
    for (String path : paths) {
      assertThat(HierarchyId.read(HierarchyId.parse(path).bytes())).hasToString(path);
    }
  }

  @Test
  void anOffsetDoesNotChangeTheInstant() {
    assertAscending(
        SqlType.datetimeoffset(0), "2024-01-01 12:00 +05:00", "2024-01-01 08:00 +00:00");
  }

  /** An index needs a total order, and a hash join must find what the index finds. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SQL_Latin1_General_CP1_CI_AS",
        "Latin1_General_CI_AS",
        "Latin1_General_CS_AS",
        "Latin1_General_CI_AI",
        "Latin1_General_CS_AI",
        "Latin1_General_BIN2"
      })
  void orderIsTotalAndAgreesWithHashing(String collation) {
    SqlType type = varchar(collation);
    Comparator<Object> order = Values.comparator(type);
    Random random = new Random(1);
    String alphabet = "aAáÁsSß-' \t";
    List<String> texts =
        Stream.generate(
                () ->
                    random
                        .ints(random.nextInt(5), 0, alphabet.length())
                        .mapToObj(i -> alphabet.substring(i, i + 1))
                        .collect(Collectors.joining()))
            .limit(600)
            .sorted(order)
            .toList();
    List<Object> keys = texts.stream().map(text -> Values.hashKey(type, text)).toList();
    for (int i = 0; i < texts.size(); i++) {
      for (int j = i; j < texts.size(); j++) {
        int expected = keys.get(i).equals(keys.get(j)) ? 0 : -1;
        if (Integer.signum(order.compare(texts.get(i), texts.get(j))) != expected
            || Integer.signum(order.compare(texts.get(j), texts.get(i))) != -expected) {
          throw new AssertionError("[" + texts.get(i) + "] against [" + texts.get(j) + "]");
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      abc     | A%      | true
      abc     | %b      | false
      abcbc   | %bc     | true
      abc     | a_c     | true
      'abc  ' | abc     | true
      abc     | 'abc '  | false
      Bob     | [a-c]%  | true
      Bob     | [^a-c]% | false
      50%     | 50!%    | true
      50x     | 50!%    | false
      a[b     | a[[]b   | true
      ''      | %       | true
      """)
  void like(String text, String pattern, boolean matches) {
    assertThat(Like.compile(pattern, '!', SqlType.varchar(10)).matches(text)).isEqualTo(matches);
  }

  @Test
  void theDefaultCollationHasItsKnownBytes() {
    assertThat(Collation.DEFAULT.packed()).isEqualTo(0x00D00409);
    assertThat(Collation.DEFAULT.sortId()).isEqualTo(52);
    assertThat(Collation.named("latin1_general_100_ci_as_sc_utf8"))
        .hasToString("Latin1_General_100_CI_AS_SC_UTF8");
  }
}
