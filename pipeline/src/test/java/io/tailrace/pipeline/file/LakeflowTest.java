package io.tailrace.pipeline.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.model.ObjectSpec;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.RefreshWindow;
import io.tailrace.core.model.ScheduleSpec;
import io.tailrace.core.model.TableConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LakeflowTest {
  static final String BUNDLE =
      """
      connection: {url: "jdbc:sqlserver://127.0.0.1", user: reader, password: x}
      storage: lake
      bundle: {name: depot}
      variables:
        catalog: {default: main}
        layer: {default: bronze}
      targets:
        dev:
          default: true
          variables: {layer: "raw_${bundle.target}"}
        prod:
          variables: {layer: raw}
          resources: {pipelines: {stock: {name: stock-live}}}
      resources:
        pipelines:
          gateway:
            gateway_definition: {connection_name: depot}
          stock:
            name: ${bundle.name}-stock
            catalog: ${var.catalog}
            serverless: true
            ingestion_definition:
              ingestion_gateway_id: ${resources.pipelines.gateway.id}
              connector_type: CDC
              full_refresh_window: {start_hour: 2, days_of_week: [sunday]}
              objects:
                - table:
                    source_catalog: Depot
                    source_schema: dbo
                    source_table: Bin
                    destination_catalog: ${var.catalog}
                    destination_schema: ${var.layer}
        jobs:
          other:
            schedule: {quartz_cron_expression: "0 0 0 * * ?", timezone_id: UTC}
          hourly:
            schedule: {quartz_cron_expression: "0 5 * * * ?", timezone_id: Asia/Tokyo}
            tasks:
              - task_key: load
                pipeline_task:
                  pipeline_id: ${resources.pipelines.stock.id}
      """;

  @TempDir Path folder;

  private PipelineSpec load(String text, Map<String, String> environment) throws IOException {
    return PipelineFile.load(Files.writeString(folder.resolve("definition"), text), environment);
  }

  @Test
  void loadsABundleWithItsVariablesAndItsJobsSchedule() throws IOException {
    PipelineSpec spec = load(BUNDLE, Map.of());

    assertThat(spec.name()).isEqualTo("depot-stock");
    assertThat(spec.connection().url()).isEqualTo("jdbc:sqlserver://127.0.0.1;databaseName=Depot");
    assertThat(spec.objects())
        .containsExactly(
            new ObjectSpec(
                "Depot",
                "dbo",
                "Bin",
                List.of(),
                "main",
                "raw_dev",
                null,
                TableConfiguration.DEFAULTS));
    assertThat(spec.schedule())
        .isEqualTo(new ScheduleSpec.Cron("0 5 * * * ?", ZoneId.of("Asia/Tokyo")));
    assertThat(spec.fullRefreshWindow())
        .contains(new RefreshWindow(2, Set.of(DayOfWeek.SUNDAY), ZoneOffset.UTC));
    assertThat(spec.warnings())
        .singleElement()
        .asString()
        .endsWith("catalog, serverless, ingestion_gateway_id.");
  }

  @Test
  void takesTheTargetAndVariablesFromTheEnvironment() throws IOException {
    PipelineSpec spec =
        load(BUNDLE, Map.of("DATABRICKS_BUNDLE_TARGET", "prod", "BUNDLE_VAR_catalog", "gold"));

    assertThat(spec.name()).isEqualTo("stock-live");
    assertThat(spec.objects().get(0).destinationCatalog()).isEqualTo("gold");
    assertThat(spec.objects().get(0).destinationSchema()).isEqualTo("raw");
  }

  @Test
  void readsAPausedJobAndAPeriodicTrigger() throws IOException {
    String paused = BUNDLE.replace("Asia/Tokyo", "UTC, pause_status: PAUSED");
    String periodic =
        BUNDLE.replaceFirst("schedule.*Tokyo}", "trigger: {periodic: {interval: 2, unit: DAYS}}");

    assertThat(load(paused, Map.of()).schedule()).isEqualTo(new ScheduleSpec.Paused());
    assertThat(load(periodic, Map.of()).schedule())
        .isEqualTo(new ScheduleSpec.Every(Duration.ofDays(2)));
  }

  @Test
  void refusesAVariableWithNoValueOrThatRefersToItself() {
    assertThatThrownBy(() -> load(BUNDLE.replace("{default: main}", "{}"), Map.of()))
        .hasMessageContainingAll("line 31", "BUNDLE_VAR_catalog");
    assertThatThrownBy(() -> load(BUNDLE.replace("main}", "'${var.catalog}'}"), Map.of()))
        .hasMessageContaining("refers to itself");
  }

  @Test
  void loadsJsonThatIsIndentedWithTabs() throws IOException {
    String json =
        """
        {
        \t"name":"stock", "continuous":true, "channel":"PREVIEW", "storage":"s3:\\/\\/bucket/a",
        \t"connection": {"url": "Server=.;Database=Depot;User ID=u;Password='a;b'"},
        \t"ingestion_definition": {"connection_name": "depot", "table_configuration": null,
        \t\t"objects": [{"schema": {"source_schema": "dbo"}}]}
        }
        """;
    PipelineSpec spec = load(json, Map.of());

    assertThat(spec.schedule()).isEqualTo(new ScheduleSpec.Continuous());
    assertThat(spec.storage()).isEqualTo("s3://bucket/a");
    assertThat(spec.connection().password()).isEqualTo("a;b");
    assertThatThrownBy(
            () ->
                load(
                    json.replace("connection_name\": \"depot", "connector_type\": \"LOG"),
                    Map.of()))
        .hasMessageContaining("line 4: connector_type 'LOG' is not known");
  }
}
