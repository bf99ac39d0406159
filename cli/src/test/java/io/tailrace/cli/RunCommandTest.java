package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tailrace.core.closure.StopReason;
import io.tailrace.pipeline.update.UpdateReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunCommandTest {
  private TestShop shop;
  private Path pipeline;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    shop = new TestShop(folder);
    pipeline = shop.pipeline(TestShop.QUICK);
  }

  @AfterEach
  void stop() {
    shop.close();
  }

  private long rowsRead(Object... arguments) {
    return Result.of(arguments).exits(0).json().get("rows").asLong();
  }

  @Test
  void printsTheResultAsJsonAndProgressAsPlainLines() {
    Result result = Result.of("run", pipeline, "--json", "--require-caught-up").exits(0);

    JsonNode json = result.json();
    assertThat(json.get("reason").asText()).isEqualTo("lag-converged");
    assertThat(json.get("caught_up").asBoolean()).isTrue();
    assertThat(json.get("updates").asInt()).isEqualTo(1);
    assertThat(json.get("rows").asInt()).isEqualTo(3);
    assertThat(json.at("/tables/dbo.orders/source").asText()).isEqualTo("dbo.orders");
    assertThat(json.at("/tables/dbo.orders/position").asText()).matches("0x[0-9A-F]{20}");
    assertThat(
            TestShop.csv(pipeline, "SELECT DISTINCT origin.update_id AS id FROM event_log('shop')"))
        .isEqualTo("id\n" + json.get("update_id").asText() + "\n");
    assertThat(result.err())
        .contains("Direct Cdc Extraction has COMPLETED (reason=lag-converged)")
        .doesNotContain("\033");
  }

  @Test
  void drawsBarsInATerminal() {
    Result result = Result.inATerminal("run", pipeline).exits(0);

    assertThat(result.err()).contains("dbo.orders  " + "█".repeat(20));
    assertThat(result.out())
        .contains("COMPLETED (reason=lag-converged): 3 rows read")
        .doesNotContain("\033");
  }

  @Test
  void selectsAndRefreshesTables() {
    shop.addTable("a,b", "id int PRIMARY KEY");
    shop.change("INSERT INTO dbo.[a,b] VALUES (1)");

    assertThat(rowsRead("run", pipeline, "--json", "--tables", "[dbo].[a,b]")).isEqualTo(1);
    assertThat(rowsRead("run", pipeline, "--json")).isEqualTo(3);
    assertThat(rowsRead("run", "--full-refresh", pipeline, "--json")).isEqualTo(4);
    assertThat(rowsRead("run", "--full-refresh=dbo.orders", pipeline, "--json")).isEqualTo(3);
    assertThat(rowsRead("run", pipeline, "--full-refresh", "dbo.orders", "--json")).isEqualTo(3);
    assertThat(rowsRead("run", pipeline, "--json", "--full-refresh")).isEqualTo(4);
    assertThat(Result.of("run", pipeline, "--tables", "dbo.nope").exits(2).err())
        .contains("dbo.nope");
  }

  @Test
  void aFailedTableExits1AndIsReportedOnce() throws IOException {
    shop.change("CREATE TABLE dbo.plain (id int PRIMARY KEY)");
    Path both =
        shop.pipeline(
            TestShop.QUICK,
            "[{table: {source_table: dbo.orders}}, {table: {source_table: dbo.plain}}]");

    Result result = Result.of("run", both, "--json").exits(1);

    assertThat(result.err()).containsOnlyOnce("CDC_NOT_ENABLED").doesNotContain("at io.tailrace");
    assertThat(result.json().at("/tables/dbo.plain/error/code").asText())
        .isEqualTo("CDC_NOT_ENABLED");
    assertThat(result.json().at("/tables/dbo.orders/rows").asInt()).isEqualTo(3);
  }

  @Test
  void aStalledCaptureJobExits3() throws IOException {
    Result.of("run", pipeline).exits(0);
    shop.change("EXEC sys.sp_cdc_stop_job @job_type = N'capture'");
    Path impatient = shop.pipeline("smart_closure: {min_runtime: 200ms, capture_stall_after: 1ms}");

    assertThat(Result.of("run", impatient, "--json").exits(3).json().get("reason").asText())
        .isEqualTo("capture-stalled");
  }

  @Test
  void stoppingWithWorkLeftExits5OnlyOnRequest() {
    UpdateReport capped =
        new UpdateReport(
            "id",
            1,
            UpdateReport.State.COMPLETED,
            StopReason.MAX_RUNTIME_CAP_HIT,
            false,
            1,
            Optional.empty(),
            List.of(),
            Optional.empty());

    assertThat(ExitStatus.of(capped, true)).isEqualTo(5);
    assertThat(ExitStatus.of(capped, false)).isEqualTo(0);
  }
}
