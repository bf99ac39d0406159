package io.tailrace.proof.coordinator;

import io.tailrace.core.spi.Storage;
import io.tailrace.core.spi.TableStore;
import io.tailrace.core.spi.TableStoreContract;
import java.time.Instant;

/** What the coordinator's seeds show holds for Delta only if the fake keeps the same contract. */
class FakeStoreTest extends TableStoreContract {
  private final MemoryStorage storage = new MemoryStorage(this::now);
  private final FakeStore store = new FakeStore(storage, this::now, (folder, version) -> {});

  @Override
  protected TableStore store() {
    return store;
  }

  @Override
  protected Storage storage() {
    return storage;
  }

  @Override
  protected Instant now() {
    return Instant.parse("2026-07-06T09:00:00Z");
  }
}
