package io.tailrace.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.Test;

class BadInputTest extends SparkFixture {
  private static final String PASSWORD = "hunter2-xyzzy";

  @Test
  void aBadOptionFailsAtLoadWithItsNameAndValue() {
    source.table("t", "id int PRIMARY KEY, b varbinary(2)");
    source.capture();
    """
    captureInstance=dbo_nothing
    captureInstance=a]b
    tokenProvider=my.module:token
    backend=fake
    backend=pyodbc
    connectTimeout=-1
    lockTimeoutMs=soon
    sourceTimeZone=Mars Standard Time
    columns=id NUMBER(
    columns=missing INT
    columns=id ARRAY<INT>
    columns=b DATE
    includeCommandId=maybe
    startingLsn=yesterday
    maxCommitsPerBatch=0
    maxRowsPerBatch=1e4
    numPartitions=four
    arrowBatchSize=0
    failOnDataLoss=flase
    failOnDataLoss=
    schemaChangePolicy=ignore
    isolationLevel=readUncommitted
    isolationLevel=snapshot
    snapshotLsn=0xZZ
    snapshotLsn=0xFFFFFFFFFFFFFFFFFFFF
    snapshotKeys=[]
    snapshotKeys=["missing"]
    snapshotChunks=[[1, 2]]
    snapshotChunks=[[1, [2, 3], null]]
    user=sa"""
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(
            option -> {
              Map<String, String> given = new HashMap<>(options);
              given.put(option[0], option[1]);
              assertThatThrownBy(
                      () -> spark.read().format("mssql_cdc_snapshot").options(given).load(),
                      option[0])
                  .isInstanceOf(IllegalArgumentException.class)
                  .hasMessageContaining("%s='%s'", option[0], option[1]);
            });
    options.remove("captureInstance");
    assertThatThrownBy(this::stream).hasMessageContaining("captureInstance is required");
  }

  @Test
  void aColumnMayNotHideAMetadataColumn() {
    source.table("t", "id int PRIMARY KEY, _OPERATION int");
    source.capture();

    assertThatThrownBy(this::stream).hasMessageContainingAll("_OPERATION", "option columns");
    options.put("columns", "id INT");
    assertThat(stream().columns()).endsWith("id");
  }

  @Test
  void noPasswordShowsInAPlanTheUiALogOrAnError() throws Exception {
    source.table("t", "id int PRIMARY KEY");
    commit("INSERT t VALUES (1)", "ALTER LOGIN sa WITH PASSWORD = '%s'".formatted(PASSWORD));
    logs.includeInfo();
    StringWriter shown = new StringWriter();
    for (String wrong : List.of(";UID=sa;PWD=%s-not", ";UID=sa;PWD=a;%s=b", ";UID=sa;PWD={%s")) {
      options.put("connectionString", odbc() + wrong.formatted(PASSWORD));
      catchThrowable(this::stream).printStackTrace(new PrintWriter(shown));
    }
    assertThat(shown.toString())
        .contains("refused the login", "connectionString='***'")
        .doesNotContain("connection.user");

    options.put("connectionString", odbc() + ";UID=sa;PWD=" + PASSWORD);
    shown
        .append(stream().queryExecution().analyzed().treeString())
        .append(snapshot().queryExecution().toString());
    assertThat(snapshot().count()).isEqualTo(1);
    StreamingQuery query =
        writer(
                (rows, id) -> {
                  throw new IOException("rows: " + rows.count());
                })
            .start();
    catchThrowable(query::awaitTermination).printStackTrace(new PrintWriter(shown));
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark
        .sharedState()
        .statusStore()
        .executionsList()
        .foreach(execution -> shown.append(execution.physicalPlanDescription()));

    assertThat(shown + logs.text())
        .contains("rows: 1", "connectionString=*****")
        .doesNotContain(PASSWORD);
  }
}
