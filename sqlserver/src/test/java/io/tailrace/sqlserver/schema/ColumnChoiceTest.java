package io.tailrace.sqlserver.schema;

import static io.tailrace.sqlserver.schema.TestTable.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.schema.SourceColumn;
import io.tailrace.core.schema.StoredColumn;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnChoiceTest {
  private final TestTable table = new TestTable().columns("a int", "b int", "c int", "d int");

  @Test
  void allColumnsAreSelectedUnlessAListSaysOtherwise() {
    assertThat(selected()).containsExactly("a", "b", "c", "d");

    table.excluded = List.of("b");
    assertThat(selected()).containsExactly("a", "c", "d");

    table.excluded = List.of();
    table.included = List.of("d", "b");
    assertThat(selected()).containsExactly("b", "d");
  }

  @Test
  void namesAreMatchedAsTheDatabaseMatchesThem() {
    table.excluded = List.of("B");
    assertThat(selected()).containsExactly("a", "c", "d");

    table.caseSensitive = true;
    assertRefused(
        ErrorCode.COLUMN_NOT_FOUND,
        "no column B",
        () -> table.choice().requireListedColumnsExist(List.of()));
  }

  @Test
  void aListedColumnThatTheSourceDroppedIsStillKnownFromTheStoredTable() {
    List<StoredColumn> stored = table.layouts().first().columns();
    table.drop("b").newInstance().included = List.of("a", "b");

    assertThatNoException().isThrownBy(() -> table.choice().requireListedColumnsExist(stored));
    assertRefused(
        ErrorCode.COLUMN_NOT_FOUND,
        "no column b",
        () -> table.choice().requireListedColumnsExist(List.of()));
  }

  @Test
  void theKeyIsTheSettingThenThePrimaryKeyThenTheCaptureIndexThenAnyOther() {
    assertThat(table.choice().key()).isEmpty();
    assertThat(table.unique("a").choice().key()).containsExactly(1);
    assertThat(table.unique("b").capturedBy("b").choice().key()).containsExactly(2);
    assertThat(table.index("pk", true, false, "c").choice().key()).containsExactly(3);

    table.primaryKeys = List.of("D", "a");
    assertThat(table.choice().key()).containsExactly(4, 1);
  }

  @Test
  void anIndexOnANullableOrUnreadColumnIsNoKey() {
    table.nullable("n").computed("sum").uncaptured("later").excluded = List.of("b");
    table.unique("a", "n").unique("sum").unique("later").unique("b");

    assertThat(table.choice().key()).isEmpty();
  }

  @Test
  void excludingAColumnOfTheCaptureIndexIsRefusedAndPicksNoOtherKey() {
    table.primaryKey("a").unique("b").excluded = List.of("a");
    ColumnChoice choice = table.choice();

    assertRefused(
        ErrorCode.KEY_INVALID, "key column a", () -> choice.requireUsableKey(choice.key()));
  }

  @ParameterizedTest
  @CsvSource({
    "sum, is computed",
    "b, is left out",
    "later, is not captured",
    "note, deletes do not carry"
  })
  void aKeyColumnMustBeCarriedByEveryChange(String column, String reason) {
    table.computed("sum").uncaptured("later").columns("note text").excluded = List.of("b");
    table.primaryKeys = List.of("a", column);
    ColumnChoice choice = table.choice();

    assertRefused(ErrorCode.KEY_INVALID, reason, () -> choice.requireUsableKey(choice.key()));
  }

  @Test
  void aKeyIsUniqueIfItHasAllColumnsOfAnIndex() {
    ColumnChoice choice = table.unique("a", "b").choice();

    assertThat(choice.isUnique(List.of(2, 1))).isTrue();
    assertThat(choice.isUnique(List.of(1, 2, 3))).isTrue();
    assertThat(choice.isUnique(List.of(1, 3))).isFalse();
  }

  @Test
  void onlyTheCaptureIndexKeepsAKeyUniqueForGood() {
    ColumnChoice choice = table.primaryKey("a").unique("b").choice();

    assertThat(choice.staysUnique(List.of(1))).isTrue();
    assertThat(choice.staysUnique(List.of(2))).isFalse();
  }

  @Test
  void anIndexOnAVariantGuaranteesNothingSinceTwoValuesCanHaveOneText() {
    assertThat(table.columns("v sql_variant").primaryKey("v").choice().isUnique(List.of(5)))
        .isFalse();
  }

  @Test
  void aSnapshotIsCutByTheClusteredIndexButNeverByAnExcludedColumn() {
    assertThat(table.choice().splitKey()).isEmpty();

    table.unique("d").primaryKey("a").index("clustered", false, true, "c", "b");
    assertThat(table.choice().splitKey()).map(SourceColumn::name).containsExactly("c", "b");

    table.excluded = List.of("b");
    assertThat(table.choice().splitKey()).map(SourceColumn::name).containsExactly("c");
    table.excluded = List.of("c");
    assertThat(table.choice().splitKey()).map(SourceColumn::name).containsExactly("a");
  }

  @Test
  void onlyAWantedColumnCountsAsUncaptured() {
    table.uncaptured("wanted").uncaptured("secret").excluded = List.of("secret");

    assertThat(table.choice().uncaptured()).map(SourceColumn::name).containsExactly("wanted");
  }

  private List<String> selected() {
    return List.of("a", "b", "c", "d").stream().filter(table.choice()::selects).toList();
  }

  @Test
  void aClusteredIndexThatIsNotUniqueCutsOnlyATableWithAUniqueKey() {
    assertThat(table.clusteredBy("c").choice().splitKey()).isEmpty();
    assertThat(table.primaryKey("a").choice().splitKey())
        .map(SourceColumn::name)
        .containsExactly("c");
    assertThat(table.choice().splitsByRange()).isTrue();
    table.excluded = List.of("c");
    assertThat(table.choice().splitsByRange()).isFalse();
  }
}
