package io.tailrace.sqlserver.schema;

import static io.tailrace.sqlserver.schema.TestTable.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.model.ScdType;
import io.tailrace.core.rows.DataType;
import io.tailrace.core.schema.StoredColumn;
import io.tailrace.core.schema.TableLayout;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stored layout through changes of its source and its settings. */
class LayoutsTest {
  private final TestTable table = new TestTable().columns("id int", "v int").primaryKey("id");

  @Test
  void anUncapturedColumnChangesNothing() {
    TableLayout stored = stored(ScdType.SCD_TYPE_1);
    table.uncaptured("later");

    assertThat(follow(stored)).isEqualTo(new Layouts.Followed(stored, false));
  }

  @Test
  void aNewlySelectedColumnJoinsAtTheEndAndNeedsASnapshot() {
    table.columns("w int").excluded = List.of("v");
    TableLayout stored = stored(ScdType.SCD_TYPE_2);
    table.excluded = List.of();

    assertThat(follow(stored).needsBackfill()).isTrue();
    assertThat(Fields.fromSource(follow(stored).layout()))
        .containsExactly("id integer", "w integer", "v integer");
  }

  @Test
  void aDroppedColumnStaysAndIsLiveUntilTheChangesBeforeItsDropAreApplied() {
    TableLayout stored = stored(ScdType.SCD_TYPE_1);
    table.drop("v");

    assertThat(table.layouts().follow(stored, "v"::equals).layout()).isEqualTo(stored);
    assertThat(Fields.fromSource(follow(stored).layout()))
        .containsExactly("id integer", "v integer DROPPED");

    table.newInstance();
    assertThat(Fields.fromSource(follow(stored).layout()))
        .containsExactly("id integer", "v integer RETIRED");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int           | bigint        | long
          bigint        | int           | long
          int           | decimal(12,2) | decimal(12,2)
          decimal(10,2) | decimal(14,4) | decimal(14,4)
          decimal(10,2) | decimal(10,4) | decimal(12,4)
          money         | decimal(24,6) | decimal(24,6)
          real          | float         | double
          varchar(20)   | varchar(5)    | string
          char(5)       | nvarchar(20)  | string
          binary(4)     | varbinary(8)  | binary
          date          | datetime2(3)  | timestamp_ntz
          datetime2(3)  | datetime2(7)  | timestamp_ntz
          """)
  void aChangeOfTypeThatKeepsTheValuesIsFollowed(String from, String to, String delta) {
    table.alter("v", from);
    TableLayout stored = stored(ScdType.SCD_TYPE_1);
    table.alter("v", to);

    assertThat(follow(stored).needsBackfill()).isFalse();
    assertThat(Fields.of(follow(stored).layout())).containsExactly("id integer", "v " + delta);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int           | varchar(20)
          decimal(10,4) | decimal(10,2)
          float         | real
          nvarchar(20)  | varchar(20)
          varchar(5)    | char(20)
          varbinary(8)  | varbinary(4)
          datetime2(7)  | datetime2(3)
          datetime      | datetime2(7)
          """)
  void aChangeOfTypeThatCanRewriteValuesStopsTheTable(String from, String to) {
    table.alter("v", from);
    TableLayout stored = stored(ScdType.SCD_TYPE_1);
    table.alter("v", to);

    assertRefused(ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE, "Column v", () -> follow(stored));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SCD_TYPE_1  | id integer, v string
          SCD_TYPE_2  | id integer, v__old1 integer RETIRED, v string
          APPEND_ONLY | id integer, v__old1 integer RETIRED, v string
          """)
  void aRefreshKeepsOldValuesOfAnotherTypeOnlyWhereRowsAreKept(ScdType mode, String columns) {
    TableLayout stored = stored(mode);
    table.alter("v", "varchar(20)");

    assertThat(String.join(", ", Fields.fromSource(refreshed(stored)))).isEqualTo(columns);
  }

  @Test
  void aColumnThatIsDroppedAndAddedAgainIsANewOneEachTime() {
    TableLayout layout = stored(ScdType.SCD_TYPE_2);
    for (int time = 0; time < 2; time++) {
      table.drop("v").columns("v int").newInstance();
      layout = follow(layout).layout();
    }

    assertThat(Fields.fromSource(layout))
        .containsExactly(
            "id integer", "v__old1 integer RETIRED", "v__old2 integer RETIRED", "v integer");
  }

  @Test
  void aNewlyExcludedColumnIsNotReadAndARefreshRemovesItFromType1() {
    TableLayout current = stored(ScdType.SCD_TYPE_1);
    TableLayout history = stored(ScdType.SCD_TYPE_2);
    table.excluded = List.of("v");

    assertThat(Fields.fromSource(refreshed(history)))
        .containsExactly("id integer", "v integer EXCLUDED");
    table.mode = ScdType.SCD_TYPE_1;
    assertThat(Fields.fromSource(follow(current).layout()))
        .containsExactly("id integer", "v integer EXCLUDED");
    assertThat(Fields.fromSource(refreshed(current))).containsExactly("id integer");
  }

  @Test
  void afterARestoreColumnsAreMatchedByName() {
    TableLayout stored = stored(ScdType.SCD_TYPE_2);
    TestTable restored = new TestTable().columns("v int", "w int", "id int").primaryKey("id");
    restored.mode = ScdType.SCD_TYPE_2;

    TableLayout layout = restored.layouts().refreshed(stored, false);

    assertThat(layout.columns())
        .map(column -> column.name() + " " + column.sourceId())
        .containsExactly("id 3", "v 1", "w 2");
    assertThat(layout.keyNames()).containsExactly("id");
  }

  @Test
  void theKeyStaysWhenIndexesComeAndGoButIsThenChecked() {
    TestTable loose = new TestTable().columns("id int", "v int").unique("id");
    TableLayout stored = loose.layouts().first();
    loose.dropIndexes();

    TableLayout layout = loose.unique("v").layouts().follow(stored, column -> false).layout();

    assertThat(layout.keyNames()).containsExactly("id");
    assertThat(stored.keyIsUnique()).isTrue();
    assertThat(layout.keyIsUnique()).isFalse();
  }

  @Test
  void theKeyChangesOnlyWithAFullRefresh() {
    TableLayout stored = stored(ScdType.SCD_TYPE_1);
    table.primaryKeys = List.of("v");

    assertRefused(ErrorCode.CONFIGURATION_CHANGED, "another key", () -> follow(stored));
    assertThat(refreshed(stored).keyNames()).containsExactly("v");
  }

  @Test
  void theKeyOfHistoryNeverChanges() {
    TableLayout stored = stored(ScdType.SCD_TYPE_2);
    table.primaryKeys = List.of("v");
    assertRefused(ErrorCode.CONFIGURATION_CHANGED, "another key", () -> refreshed(stored));

    table.primaryKeys = List.of();
    table.alter("id", "varchar(20)");
    assertRefused(ErrorCode.CONFIGURATION_CHANGED, "another type", () -> refreshed(stored));
  }

  @Test
  void aDroppedKeyColumnStopsTheTable() {
    table.primaryKeys = List.of("v");
    TableLayout stored = stored(ScdType.SCD_TYPE_1);
    table.drop("v");

    assertRefused(ErrorCode.SCHEMA_CHANGE_INCOMPATIBLE, "key column", () -> follow(stored));
  }

  @Test
  void theModeNeverChanges() {
    TableLayout stored = stored(ScdType.SCD_TYPE_1);
    table.mode = ScdType.APPEND_ONLY;

    assertRefused(ErrorCode.CONFIGURATION_CHANGED, "scd_type", () -> follow(stored));
    assertRefused(ErrorCode.CONFIGURATION_CHANGED, "scd_type", () -> refreshed(stored));
  }

  private TableLayout stored(ScdType mode) {
    table.mode = mode;
    return table.layouts().first();
  }

  private Layouts.Followed follow(TableLayout stored) {
    return table.layouts().follow(stored, column -> false);
  }

  private TableLayout refreshed(TableLayout stored) {
    return table.layouts().refreshed(stored, true);
  }

  @Test
  void historyFollowsARenamedKeyAndAFreedNamePassesOn() {
    TestTable jar = new TestTable().columns("id int", "price int", "offer int").primaryKey("id");
    jar.mode = ScdType.SCD_TYPE_2;
    TableLayout stored = jar.layouts().first();

    jar.drop("price").newInstance().rename("id", "code").rename("offer", "price");

    TableLayout refreshed = jar.layouts().refreshed(stored, true);
    assertThat(Fields.fromSource(refreshed))
        .containsExactly("code integer", "price__old1 integer RETIRED", "price integer");
    assertThat(refreshed.keyNames()).containsExactly("code");
  }

  @Test
  void aColumnStoredUnderAnotherOnesNameGetsItsOwnWithoutARefresh() {
    TestTable jar =
        new TestTable().columns("id int", "list_price int", "price int").primaryKey("id");
    jar.mode = ScdType.APPEND_ONLY;
    TableLayout right = jar.layouts().first();
    List<StoredColumn> columns = right.columns();
    TableLayout crossed =
        new TableLayout(
            right.scdType(),
            List.of(
                columns.get(0),
                columns.get(1).with("price", DataType.INTEGER),
                columns.get(2).with("offer", DataType.INTEGER)),
            right.key(),
            true,
            true);

    assertThat(jar.layouts().follow(crossed, column -> false).layout()).isEqualTo(right);
  }

  @Test
  void aColumnRenamedOutOfTheSelectionIsNotFedByTheOneThatTookItsName() {
    TestTable jar = new TestTable().columns("id int", "price int", "offer int").primaryKey("id");
    jar.mode = ScdType.APPEND_ONLY;
    jar.included = List.of("id", "price", "offer");
    TableLayout stored = jar.layouts().first();

    jar.rename("price", "list_price").rename("offer", "price");

    assertThat(Fields.fromSource(jar.layouts().refreshed(stored, true)))
        .containsExactly("id integer", "price__old1 integer EXCLUDED", "price integer");
  }
}
