package io.tailrace.pipeline.methods;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.spi.DataFile;
import io.tailrace.pipeline.verify.VerifyResult;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class FullTableTest extends MethodTest {
  private static final String FULL = "replication_method: FULL_TABLE";

  @Test
  void onlyTheDifferencesAreCommitted() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT t SELECT value, 0 FROM GENERATE_SERIES(1, 400)");
    one(FULL).tiny(1000).run();
    List<DataFile> before = lake.table("dbo/t").files();
    Instant complete = rig.run().finalizedUntil().orElseThrow();
    assertThat(version()).isZero();
    source.apart("UPDATE t SET v = 1 WHERE id = 1");

    assertThat(rig.run().finalizedUntil().orElseThrow()).isAfter(complete);

    assertRows("id,v");
    assertThat(lake.table("dbo/t").files())
        .filteredOn(before::contains)
        .isNotEmpty()
        .hasSize(before.size() - 1);
  }

  @Test
  void aTableWithNoKeyAndATextColumnIsKeptAndVerified() {
    source.sql("CREATE TABLE t (n int, body text)", "INSERT t VALUES (1, 'a'), (1, 'a'), (1, 'b')");
    one(FULL).run();
    source.sql("DELETE TOP (1) t WHERE body LIKE 'a'; INSERT t VALUES (1, 'c')");

    rig.run();

    assertRows("n,body");
    assertThat(rig.verify(false).get(0).state()).isEqualTo(VerifyResult.State.SAME);
  }

  @Test
  void aViewNeedsAMethodAndMayBeMadeAnew() {
    source.sql(
        "CREATE TABLE base (id int, v int)",
        "INSERT base VALUES (1, 2)",
        "CREATE VIEW t AS SELECT id, v FROM base");
    one("");
    assertThat(rig.stop("dbo.t")).hasMessageContaining(FULL);
    one(FULL).run();
    source.apart("DROP VIEW t", "CREATE VIEW t AS SELECT v, id + 10 AS id FROM base");

    rig.run();

    assertRows("id,v");
  }

  @Test
  void aQueryBasedDefinitionReadsByCursorWhereItNamesOneAndTakesNoViews() {
    source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, at int)",
        "CREATE TABLE u (id int)",
        "CREATE VIEW w AS SELECT id FROM u");
    rig.set(
        "ingestion_definition",
        "{connector_type: QUERY_BASED, objects: [{schema: {source_schema: dbo}}, %s]}"
            .formatted(item("t", "query_based_connector_config: {cursor_columns: [at]}")));

    assertThat(rig.run().tables())
        .map(table -> table.source() + " " + table.method())
        .containsExactlyInAnyOrder("dbo.t CURSOR", "dbo.u FULL_TABLE");
  }
}
