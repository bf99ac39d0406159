package io.tailrace.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.core.rows.DataType;
import io.tailrace.core.rows.Field;
import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableStore;
import io.tailrace.core.spi.TableStoreContract;
import io.tailrace.storage.LocalStorage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaTableStoreTest extends TableStoreContract {
  @TempDir Path root;

  @Override
  protected TableStore store() {
    return new DeltaTableStore(storage());
  }

  @Override
  protected Storage storage() {
    return new LocalStorage(root);
  }

  @Override
  protected Instant now() {
    return Instant.now();
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "needs mapping"})
  void theEmptySchemaEvolvesIntoThatOfANewTable(String column) {
    List<Field> fields = List.of(new Field(column, DataType.LONG));
    Map<String, String> properties = Map.of("owner", "finance");

    assertThat(store().emptySchema().evolve(fields, properties))
        .isEqualTo(DeltaSchema.of(Optional.empty(), fields, properties));
  }
}
