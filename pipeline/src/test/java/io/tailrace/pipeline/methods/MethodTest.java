package io.tailrace.pipeline.methods;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.error.Cancellation;
import io.tailrace.pipeline.testing.Rig;
import io.tailrace.pipeline.testing.RigTest;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.simulator.Fault;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Tests of tables that are read by a given method. */
abstract class MethodTest extends RigTest {
  static final String BY_ROWVERSION =
      "query_based_connector_config: {cursor_columns: [rv], hard_deletion_sync_min_interval_in_seconds: 0}";

  /** The table dbo.t, with these entries of a table_configuration. */
  Rig one(String configuration) {
    return rig.objects(item("t", configuration));
  }

  static String item(String table, String configuration) {
    return "{table: {source_schema: dbo, source_table: %s, table_configuration: {%s}}}"
        .formatted(table, configuration);
  }

  long version() {
    return lake.table("dbo/t").version();
  }

  void assertRows(String columns) {
    assertThat(lake.rows("dbo/t", columns.split(",")))
        .containsExactlyInAnyOrderElementsOf(source.rows("SELECT " + columns + " FROM t"));
  }

  /** The versions of a type 2 table, with * on the open ones. */
  List<String> history(String columns) {
    return lake.rows("dbo/t", ("__END_AT," + columns).split(",")).stream()
        .map(row -> row.split(",", 2))
        .map(parts -> parts[1] + (parts[0].equals("null") ? "*" : ""))
        .toList();
  }

  /** Cancels an update at the nth request with that text. */
  void cancelAt(String sqlPart, int number) {
    Cancellation stop = new Cancellation();
    AtomicInteger seen = new AtomicInteger();
    source
        .simulator()
        .onRequest(
            request -> {
              if (request.sql().contains(sqlPart) && seen.incrementAndGet() == number) {
                stop.cancel();
              }
              return Fault.none();
            });
    assertThat(rig.update(UpdateRequest.of(UpdateRequest.Cause.API_CALL), stop).state())
        .isEqualTo(UpdateReport.State.CANCELED);
  }

  long requests(String sqlPart) {
    return source.productRequests().stream().filter(line -> line.contains(sqlPart)).count();
  }
}
