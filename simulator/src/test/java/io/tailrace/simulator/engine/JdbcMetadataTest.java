package io.tailrace.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.DatabaseMetaData;
import java.sql.JDBCType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JdbcMetadataTest extends ServerFixture {
  private DatabaseMetaData metadata;

  @BeforeEach
  void createTables() throws SQLException {
    sa.run(
        """
        CREATE TABLE a_b (x int IDENTITY, y nvarchar(20) NOT NULL DEFAULT 'none', z decimal(9, 3),
          t time(3), body varchar(max), twice AS x * 2, CONSTRAINT pk PRIMARY KEY (y, x));
        CREATE TABLE axb (n int, m int);
        CREATE INDEX plain ON axb (n); CREATE UNIQUE INDEX only ON axb (m DESC, n)""");
    metadata = sa.connection().getMetaData();
  }

  @Test
  void tablesAreFoundByPatternAndType() throws SQLException {
    String[] tables = {"TABLE"};
    assertThat(rows(metadata.getTables("shop", null, "a_b", tables), 1, 2, 3, 4))
        .containsExactly("shop|dbo|a_b|TABLE", "shop|dbo|axb|TABLE");
    assertThat(rows(metadata.getTables(null, "dbo", "a\\_b", null), 3)).containsExactly("a_b");
    assertThat(rows(metadata.getTables(null, null, "%", new String[] {"VIEW"}), 3)).isEmpty();
    assertThat(rows(reader().connection().getMetaData().getTables(null, null, "%", tables), 3))
        .isEmpty();
    assertThat(sa.error("EXEC sp_tables @table_qualifier = 'master'")).isEqualTo(15250);
  }

  @Test
  void columnsHaveTheirTypesDefaultsAndTraits() throws SQLException {
    assertThat(
            rows(metadata.getColumns("shop", "dbo", "a\\_b", null), 4, 6, 7, 9, 11, 13, 17, 23, 24))
        .containsExactly(
            "x|int identity|10|0|0|null|1|YES|NO",
            "y|nvarchar|20|null|0|('none')|2|NO|NO",
            "z|decimal|9|3|1|null|3|NO|NO",
            "t|time|12|3|1|null|4|NO|NO",
            "body|varchar|2147483647|null|1|null|5|NO|NO",
            "twice|int|10|0|1|null|6|NO|YES");
    assertThat(rows(metadata.getColumns("shop", "dbo", "a\\_b", "_"), 5))
        .map(code -> JDBCType.valueOf(Integer.parseInt(code)))
        .containsExactly(JDBCType.INTEGER, JDBCType.NVARCHAR, JDBCType.DECIMAL, JDBCType.TIME);
  }

  @Test
  void keysAndIndexesListTheirColumnsInOrder() throws SQLException {
    assertThat(rows(metadata.getPrimaryKeys("shop", "dbo", "a_b"), 4, 5, 6))
        .containsExactly("y|1|pk", "x|2|pk");
    assertThat(rows(metadata.getPrimaryKeys("shop", "dbo", "axb"), 4)).isEmpty();
    assertThat(rows(metadata.getIndexInfo("shop", "dbo", "axb", false, true), 4, 6, 7, 8, 9, 10))
        .containsExactly(
            "null|null|0|null|null|null", "0|only|3|1|m|D", "0|only|3|2|n|A", "1|plain|3|1|n|A");
    assertThat(rows(metadata.getIndexInfo("shop", "dbo", "axb", true, true), 6))
        .containsExactly("null", "only", "only");
  }

  private static List<String> rows(ResultSet result, int... columns) throws SQLException {
    try (result) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column : columns) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }
}
