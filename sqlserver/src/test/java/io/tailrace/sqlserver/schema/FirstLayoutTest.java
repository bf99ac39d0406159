package io.tailrace.sqlserver.schema;

import static io.tailrace.sqlserver.schema.TestTable.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FirstLayoutTest {
  private final TestTable table = new TestTable().columns("id int");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SCD_TYPE_1  | id integer
          SCD_TYPE_2  | id integer, __START_AT timestamp, __END_AT timestamp, __START_LSN string, __END_LSN string
          APPEND_ONLY | id integer, _capture_instance string, _start_lsn string, _seqval string, _operation integer, _command_id integer, _commit_ts timestamp
          """)
  void eachModeAddsItsOwnColumns(ScdType mode, String fields) {
    table.primaryKey("id").mode = mode;

    assertThat(String.join(", ", Fields.of(first()))).isEqualTo(fields);
  }

  @Test
  void computedUncapturedAndExcludedColumnsAreLeftOut() {
    table.computed("sum").uncaptured("later").columns("card bigint", "price money").excluded =
        List.of("card");

    assertThat(Fields.of(first())).containsExactly("id integer", "price decimal(19,4)");
  }

  @Test
  void aMisspeltExclusionIsRefused() {
    table.columns("card bigint").excluded = List.of("crad");

    assertRefused(ErrorCode.COLUMN_NOT_FOUND, "crad", this::first);
  }

  @Test
  void aSelectionOfNoColumnIsRefused() {
    table.excluded = List.of("id");

    assertRefused(ErrorCode.COLUMN_NOT_FOUND, "No captured column", this::first);
  }

  @Test
  void aTypeThatCannotBeCarriedMustBeExcluded() {
    table.columns("odd unknown_type");
    assertRefused(ErrorCode.COLUMN_UNSUPPORTED, "odd", this::first);

    table.excluded = List.of("odd");
    assertThat(Fields.of(first())).containsExactly("id integer");
  }

  @Test
  void onlyAKeyColumnWithSevenDigitsGetsACompanion() {
    table.columns(
        "fine datetime2(7)",
        "coarse datetime2(6)",
        "other datetime2(7)",
        "zoned datetimeoffset(7)");
    table.primaryKey("zoned", "coarse", "fine");

    assertThat(first().keyNames())
        .containsExactly("zoned", "zoned__100ns", "coarse", "fine", "fine__100ns");
    assertThat(first().fields()).map(Field::name).doesNotContain("other__100ns");
  }

  @Test
  void namesAreTheSourcesOrSpeltAsFolders() {
    table.columns("Größe (m) int");
    assertThat(Fields.of(first())).contains("Größe (m) integer");

    table.portableNames = true;
    assertThat(Fields.of(first())).contains("Größe__m_ integer");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ID", "__start_at", "a.b"})
  void namesThatWouldBeOneInDeltaAreRefused(String name) {
    table.columns("a_b int", name + " int").primaryKey("id").mode = ScdType.SCD_TYPE_2;
    table.caseSensitive = true;
    table.portableNames = true;

    assertRefused(ErrorCode.NAME_COLLISION, name, this::first);
  }

  @Test
  void historyNeedsAKey() {
    table.mode = ScdType.SCD_TYPE_2;

    assertRefused(ErrorCode.KEY_INVALID, "has no key", this::first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "ntext", "image"})
  void withNoKeyOnlyALogTakesAColumnThatDeletesDoNotCarry(String type) {
    table.columns("body " + type);
    assertRefused(ErrorCode.KEY_INVALID, "body", this::first);

    table.mode = ScdType.APPEND_ONLY;
    assertThat(first().columns()).map(StoredColumn::name).containsExactly("id", "body");
  }

  private TableLayout first() {
    return table.layouts().first();
  }
}
