package io.tailrace.pipeline.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tailrace.core.error.ErrorCode;
import io.tailrace.core.error.TailraceException;
import io.tailrace.core.model.ObjectSpec;
import io.tailrace.core.model.Replication;
import io.tailrace.core.model.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplicationSettingsTest {
  @TempDir Path folder;

  private ObjectSpec load(String item, String configuration) throws IOException {
    return PipelineFile.load(
            Files.writeString(
                folder.resolve("p.yaml"),
                """
        name: p
        storage: lake
        connection: {url: 'jdbc:sqlserver://db;databaseName=shop'}
        ingestion_definition:
          objects:
            - %s
                table_configuration:
                  %s
        """
                    .formatted(
                        item.replace(";", "\n        "),
                        configuration.replace(";;", "\n          "))))
        .objects()
        .get(0);
  }

  private ObjectSpec table(String configuration) throws IOException {
    return load("table:;source_table: dbo.t", configuration);
  }

  private Replication filtered(String condition) throws IOException {
    return table("row_filter: '" + condition.replace("'", "''") + "'")
        .configuration()
        .replication();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      scd_type: SCD_TYPE_1                                 | [CDC, CHANGE_TRACKING]
      scd_type: APPEND_ONLY                                | [CDC]
      replication_method: change tracking                  | [CHANGE_TRACKING]
      replication_method: [CURSOR, FULL_TABLE]             | [FULL_TABLE]
      query_based_connector_config: {cursor_columns: [at]} | [CURSOR]
      """)
  void anItemTakesTheMethodsThatCanServeIt(String configuration, String methods)
      throws IOException {
    assertThat(table(configuration).methods()).hasToString(methods);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      replication_method: CURSOR                                         | names no cursor
      replication_method: FULL_TABLE;;scd_type: APPEND_ONLY              | needs CDC or CURSOR
      query_based_connector_config: {cursor_columns: [a, b]}             | more than one column
      query_based_connector_config: {deletion_condition: a = 1}          | no meaning for CDC
      """)
  void aSettingWithNoMeaningIsRefused(String configuration, String words) {
    assertThatThrownBy(() -> table(configuration)).hasMessageContaining(words);
  }

  @Test
  void manyDatabasesOrTablesNeedTheirNameInTheDestination() throws IOException {
    String schema = "schema:;source_catalog: 'tenant_*';source_schema: dbo";
    assertThatThrownBy(() -> load(schema, "")).hasMessageContaining("{source_catalog}");
    assertThatThrownBy(() -> load(schema + ";destination_table: '{source_catalog}'", ""))
        .hasMessageContaining("{source_table}");

    assertThat(
            load(schema + ";destination_table: '{source_catalog}_{source_table}'", "")
                .destination("tenant_$1", new TableName("dbo", "t")))
        .hasToString("dbo.tenant_$1_t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      a=1 and not (b<-2.50 or `c d` != 'x''y')   | [a] = 1 AND NOT ([b] < -2.50 OR [c d] != N'x''y')
      a not in (1,2) AND b is not null           | "a" NOT IN (1, 2) and b IS NOT NULL
      a in (1) or b = 2 and c = 3                | a IN (1) OR b = 2 AND c = 3 -- note
      a between 1e2 and 200 or flag = true       | a BETWEEN 100 AND 200 OR flag = 1
      a not like 'x!%' escape '!'                | a NOT LIKE 'x!%' ESCAPE '!'
      """)
  void aConditionIsTheSameHoweverItIsSpelled(String one, String other) throws IOException {
    assertThat(filtered(one).rowFilter()).isEqualTo(filtered(other).rowFilter());
    assertThat(filtered(one).fingerprint())
        .isNotEqualTo(filtered("NOT (" + one + ")").fingerprint());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a = 1; DROP TABLE t",
        "a IN (SELECT 1)",
        "LEN(a) > 1",
        "a + 1 = 2",
        "t.a = 1",
        "a = @@VERSION",
        "a = ?",
        "a",
        "a = 0x01",
        "a ILIKE 'x'",
        "a = 'open",
        "a = 1e99",
        "a = NULL",
        "a = 1 XOR b = 2",
        "a(+) = 1",
        "(((((((((((a = 1)))))))))))"
      })
  void allElseIsRefused(String condition) {
    assertThatThrownBy(() -> filtered(condition))
        .isInstanceOfSatisfying(
            TailraceException.class,
            error -> assertThat(error.code()).isEqualTo(ErrorCode.INVALID_PIPELINE))
        .hasMessageContaining("row_filter");
  }
}
