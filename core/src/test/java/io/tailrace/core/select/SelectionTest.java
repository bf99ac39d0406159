package io.tailrace.core.select;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.model.Destination;
import io.tailrace.core.model.ObjectSpec;
import io.tailrace.core.model.TableConfiguration;
import io.tailrace.core.model.TableName;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SelectionTest {
  private static final ObjectSpec DBO = schema("dbo", null);

  @Test
  void aSchemaTakesItsTrackedTablesButNotTheExcluded() {
    ObjectSpec item =
        new ObjectSpec(
            null, "DBO", null, List.of("TMP_*"), null, null, null, TableConfiguration.DEFAULTS);
    List<VisibleTable> tables =
        List.of(
            tracked("dbo", "a", 1),
            tracked("dbo", "tmp_1", 2),
            new VisibleTable(new TableName("dbo", "plain"), 3, false),
            tracked("other", "b", 4));

    assertThat(resolve(false, tables, List.of(), item)).containsExactly("dbo.a>dbo/a");
  }

  @Test
  void aFolderTakesTheServersSpelling() {
    assertThat(
            resolve(
                false,
                List.of(tracked("dbo", "Order Lines", 1)),
                List.of(),
                table("ORDER LINES", null)))
        .containsExactly("dbo.Order Lines>dbo/Order_Lines");
  }

  @Test
  void aTablesOwnItemReplacesOrAddsToItsSchemas() {
    List<VisibleTable> tables = List.of(tracked("dbo", "a", 1), tracked("dbo", "b", 2));

    assertThat(resolve(false, tables, List.of(), DBO, table("a", null), table("b", "b_history")))
        .containsExactlyInAnyOrder("dbo.a>dbo/a", "dbo.b>dbo/b", "dbo.b>dbo/b_history");
  }

  @Test
  void foldersThatDifferOnlyInCaseAreRefusedUntilOneHasItsOwnName() {
    List<VisibleTable> trays = List.of(tracked("dbo", "Tray", 1), tracked("dbo", "tray", 2));

    assertThat(resolve(true, trays, List.of(), DBO))
        .containsExactly("dbo.Tray NAME_COLLISION", "dbo.tray NAME_COLLISION");
    assertThat(resolve(true, trays, List.of(), DBO, table("tray", "tray2")))
        .containsExactly("dbo.Tray>dbo/Tray", "dbo.tray>dbo/tray2");
  }

  @Test
  void aNewcomerDoesNotStopTheTableThatHasTheFolder() {
    List<VisibleTable> tables = List.of(tracked("north", "stock", 1), tracked("south", "stock", 2));
    KnownFlow north =
        new KnownFlow(new Destination(null, "all", "stock"), new TableName("north", "stock"), 1);

    assertThat(
            resolve(false, tables, List.of(north), schema("north", "all"), schema("south", "all")))
        .containsExactly("north.stock>all/stock", "south.stock NAME_COLLISION");
  }

  @Test
  void aRenamedTableKeepsItsFlowAndGetsNoSecond() {
    KnownFlow pier =
        new KnownFlow(new Destination(null, "dbo", "pier"), new TableName("dbo", "pier"), 1);

    assertThat(resolve(false, List.of(tracked("dbo", "quay", 1)), List.of(pier), DBO))
        .containsExactly("dbo.pier>dbo/pier");
  }

  @Test
  void noTableGoesInsideAnothersFolderOrAmongTailracesOwnFiles() {
    List<VisibleTable> tables = List.of(tracked("dbo", "a", 1), tracked("dbo", "b", 2));
    ObjectSpec inside =
        new ObjectSpec(null, "dbo", "b", List.of(), "dbo", "a", null, TableConfiguration.DEFAULTS);

    assertThat(resolve(false, tables, List.of(), table("a", null), inside))
        .containsExactly("dbo.a>dbo/a", "dbo.b NAME_COLLISION");
    assertThat(resolve(false, tables, List.of(), schema("dbo", "_tailrace")))
        .allMatch(flow -> flow.endsWith("NAME_COLLISION"));
  }

  @Test
  void anEmptySchemaIsRefusedAndAnotherDatabasesItemIsLeftToThat() {
    ObjectSpec elsewhere =
        new ObjectSpec("erp", "dbo", "a", List.of(), null, null, null, TableConfiguration.DEFAULTS);

    assertThat(resolve(false, List.of(), List.of(), DBO, elsewhere))
        .containsExactly("dbo.* CDC_NOT_ENABLED");
  }

  private static List<String> resolve(
      boolean caseSensitive,
      List<VisibleTable> tables,
      List<KnownFlow> known,
      ObjectSpec... objects) {
    return Selection.resolve(
            List.of(
                new Selection(
                    new Selection.Database(
                        "shop", "", true, caseSensitive, tables, Optional.empty()),
                    known)),
            List.of(objects))
        .stream()
        .map(
            flow ->
                flow.source()
                    + flow.refusal()
                        .map(why -> " " + why.code())
                        .orElse(">" + flow.destination().folder()))
        .toList();
  }

  private static VisibleTable tracked(String schema, String table, int id) {
    return new VisibleTable(new TableName(schema, table), id, true);
  }

  private static ObjectSpec schema(String name, String destination) {
    return new ObjectSpec(
        null, name, null, List.of(), null, destination, null, TableConfiguration.DEFAULTS);
  }

  private static ObjectSpec table(String name, String destination) {
    return new ObjectSpec(
        null, "dbo", name, List.of(), null, null, destination, TableConfiguration.DEFAULTS);
  }
}
