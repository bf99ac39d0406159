package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.management.ThreadMXBean;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.dispatch.Limits;
import io.tailrace.pipeline.erase.EraseRequest;
import io.tailrace.pipeline.erase.Eraser;
import io.tailrace.pipeline.file.PipelineFile;
import io.tailrace.pipeline.testing.ByteSearch;
import io.tailrace.pipeline.testing.Intercepted;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import io.tailrace.simulator.Fault;
import io.tailrace.storage.Storages;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds on every object store: the storage's promises, and whole updates. */
abstract class StoreTest {
  static final String TOTALS = "SELECT count(*) AS n, sum(id) AS ids, max(note) AS note FROM ";
  private static final byte[] ONE = {1};
  private static final byte[] TWO = {2, 2};
  private static final String EVERY_MODE =
      Stream.of(
              "dbo, table_configuration: {table_properties: {delta.enableDeletionVectors: 'false'}}",
              "vectors, table_configuration: {table_properties: {delta.enableDeletionVectors: 'true'}}",
              "history, table_configuration: {scd_type: SCD_TYPE_2}",
              "log, table_configuration: {scd_type: APPEND_ONLY}")
          .map("{schema: {source_schema: dbo, destination_schema: %s}}"::formatted)
          .collect(Collectors.joining(", ", "[", "]"));

  @TempDir Path folder;
  String url;
  Storage storage;
  TestShop shop;

  /** The URL of the bucket or container. */
  abstract String root();

  abstract Map<String, String> options();

  @BeforeEach
  void open() {
    url = root() + "/" + UUID.randomUUID() + "/the lake+100%é";
    storage = Storages.open(url, options());
    shop = new TestShop(folder);
  }

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void createsOnceReplacesCopiesListsAndDeletes() throws IOException {
    storage.createExclusively("t/b", ONE);
    assertThatThrownBy(() -> storage.createExclusively("t/b", TWO))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(storage.read("t/b")).contains(ONE);
    storage.replace("t/b", TWO);
    storage.copy("t/b", "t/a/c");
    storage.copy("t/b", "t/a/c");
    assertThat(storage.list("t"))
        .extracting(Storage.Entry::path, Storage.Entry::folder, Storage.Entry::sizeBytes)
        .containsExactly(tuple("t/a", true, 0L), tuple("t/b", false, 2L));
    storage.delete("t/b");
    assertThat(storage.read("t/a/c")).contains(TWO);

    storage.replace("t2", ONE);
    storage.delete("t");
    storage.delete("t");

    assertThat(storage.read("t2")).contains(ONE);
    // A store may go on listing a folder for a while after its last file is gone.
    assertThat(storage.list("t")).allMatch(Storage.Entry::folder);
    assertThat(storage.list("nowhere")).isEmpty();
    assertThat(storage.find("t/b")).isEmpty();
    assertThat(storage.read("t/a/c")).isEmpty();
    assertThatThrownBy(() -> storage.open("t/b")).isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> storage.copy("t/b", "u")).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void aFileOfSeveralPartsIsCopiedAndReadAtAnyPlace() throws IOException {
    Random random = new Random(1);
    byte[] content = new byte[20_000_000];
    random.nextBytes(content);
    try (OutputStream out = storage.create("staged")) {
      out.write(content);
    }
    storage.copy("staged", "large");
    storage.delete("staged");

    try (SeekableByteChannel file = storage.open("large")) {
      for (int read = 0; read < 40; read++) {
        int start = random.nextInt(content.length);
        ByteBuffer part =
            ByteBuffer.allocate(Math.min(1 << random.nextInt(22), content.length - start));
        file.position(start);
        while (part.hasRemaining()) {
          assertThat(file.read(part)).isPositive();
        }
        assertThat(part.flip().mismatch(ByteBuffer.wrap(content, start, part.limit())))
            .isNegative();
      }
      assertThat(file.position(content.length).read(ByteBuffer.allocate(1))).isNegative();
    }
  }

  @Test
  void aFileIsWholeOnEitherSideOfTheSizeThatIsSentAtOnce() throws IOException {
    for (int size : List.of(0, 256 << 10, (256 << 10) + 1)) {
      byte[] content = new byte[size];
      new Random(size).nextBytes(content);
      try (OutputStream out = storage.create("staged" + size)) {
        out.write(content, 0, size / 2);
        out.write(content, size / 2, size - size / 2);
      }
      storage.copy("staged" + size, "copied" + size);

      assertThat(storage.read("copied" + size)).contains(content);
    }
  }

  @Test
  void smallFilesTakeNoLargeBuffers() throws IOException {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    useSmallFiles("loads-classes");
    long before = threads.getCurrentThreadAllocatedBytes();
    useSmallFiles("measured");

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(4_000_000);
  }

  @Test
  void manyThreadsUseTheStorageAtOnce() throws Exception {
    AtomicInteger folders = new AtomicInteger();
    atOnce(
        64,
        () -> {
          useSmallFiles("shared/t" + folders.getAndIncrement());
          return true;
        });

    assertThat(storage.list("shared")).hasSize(64);
  }

  private void useSmallFiles(String name) throws IOException {
    try (OutputStream out = storage.create(name + "/data")) {
      out.write(TWO);
    }
    storage.copy(name + "/data", name + "/copy");
    storage.createExclusively(name + "/commit", ONE);
    storage.replace(name + "/state", ONE);
    assertThat(storage.read(name + "/copy")).contains(TWO);
  }

  @Test
  void aCopyNeverShowsAPartOfTheFile() throws Exception {
    byte[] content = new byte[20_000_000];
    try (OutputStream out = storage.create("staged")) {
      out.write(content);
    }
    AtomicInteger roles = new AtomicInteger();
    List<Long> firstSeen =
        atOnce(
            2,
            () -> {
              if (roles.getAndIncrement() == 0) {
                storage.copy("staged", "t/copy");
              }
              Optional<Storage.Entry> seen = Optional.empty();
              while (seen.isEmpty()) {
                seen = storage.find("t/copy");
              }
              return seen.get().sizeBytes();
            });

    assertThat(firstSeen).containsOnly((long) content.length);
  }

  @Test
  void aCopyForAnExecutorWritesWhileTheLeaseIsHeld() throws Exception {
    try (Storage.Lock unused = storage.tryLock("lock").orElseThrow()) {
      ByteArrayOutputStream sent = new ByteArrayOutputStream();
      try (ObjectOutputStream out = new ObjectOutputStream(sent)) {
        out.writeObject(storage);
      }
      Storage copy =
          (Storage)
              new ObjectInputStream(new ByteArrayInputStream(sent.toByteArray())).readObject();
      copy.replace("file", ONE);

      assertThat(copy.tryLock("lock")).isEmpty();
      assertThat(storage.read("file")).contains(ONE);
    }
  }

  @Test
  void oneOfSeveralWritersWinsEachFile() throws Exception {
    for (int round = 0; round < 30; round++) {
      String path = "log/" + round;
      List<Optional<byte[]>> outcomes =
          atOnce(
              4,
              () -> {
                byte[] mine = UUID.randomUUID().toString().getBytes(StandardCharsets.UTF_8);
                try {
                  storage.createExclusively(path, mine);
                  return Optional.of(mine);
                } catch (FileAlreadyExistsException lost) {
                  return Optional.empty();
                }
              });
      assertThat(outcomes.stream().flatMap(Optional::stream))
          .containsExactly(storage.read(path).orElseThrow());
    }
  }

  @Test
  void aReaderSeesOneWholeContentWhileAFileIsReplaced() throws Exception {
    storage.replace("state", ONE);
    AtomicInteger roles = new AtomicInteger();
    AtomicBoolean done = new AtomicBoolean();
    atOnce(
        2,
        () -> {
          if (roles.getAndIncrement() == 0) {
            for (int round = 0; round < 30; round++) {
              storage.replace("state", round % 2 == 0 ? TWO : ONE);
            }
            done.set(true);
          }
          while (!done.get()) {
            assertThat(storage.read("state").orElseThrow()).isIn(ONE, TWO);
          }
          return true;
        });
  }

  @Test
  void everyModeIsLoadedChangedQueriedAndReported() throws IOException {
    Path pipeline = onStore(shop.pipeline(TestShop.QUICK, EVERY_MODE));
    assertThat(Result.of("sql", pipeline, "FROM dbo.orders").exits(1).err())
        .contains("no tables yet");
    shop.change("INSERT INTO dbo.orders (id) SELECT value FROM GENERATE_SERIES(4, 3000)");
    Result.of("run", pipeline).exits(0);
    shop.change(
        "UPDATE dbo.orders SET note = N'zwei' WHERE id = 2; DELETE dbo.orders WHERE id = 3");
    Result.of("run", pipeline).exits(0);

    for (String table :
        List.of("dbo.orders", "vectors.orders", "history.orders WHERE __END_LSN IS NULL")) {
      assertThat(TestShop.csv(pipeline, TOTALS + table)).endsWith("\n2999,4501497,zwei\n");
    }
    assertThat(
            TestShop.csv(pipeline, "SELECT note FROM history.orders WHERE id IN (2, 3) ORDER BY 1"))
        .isEqualTo("note\ntrês\ntwo\nzwei\n");
    assertThat(
            TestShop.csv(
                pipeline, "SELECT _operation, id FROM log.orders WHERE _operation > 0 ORDER BY 1"))
        .endsWith("\n1,3\n3,2\n4,2\n");
    assertThat(TestShop.csv(pipeline, "FROM event_log('shop')")).contains("reason=lag-converged");
    Result.of("verify", pipeline).exits(0);
    assertThat(Result.of("check", pipeline).exits(0).out()).containsPattern("ok +storage");
    assertThat(
            Result.of("status", pipeline, "--json")
                .exits(0)
                .json()
                .get("tables")
                .findValuesAsText("state"))
        .containsExactly("current", "current", "current", "current");
  }

  @Test
  void anErasureThatIsCutShortIsFinishedBesideServeAndLeavesNoByte() throws Exception {
    String objects =
        EVERY_MODE
            .replace("SCD_TYPE_2}", "SCD_TYPE_2, table_properties: {}}")
            .replace("APPEND_ONLY}", "APPEND_ONLY, table_properties: {}}")
            .replace(
                "table_properties: {",
                "table_properties: {"
                    + ByteSearch.UNCOMPRESSED
                    + ", delta.enableChangeDataFeed: 'true', ");
    Path pipeline = onStore(shop.pipeline(TestShop.QUICK, objects));
    shop.change("INSERT dbo.orders VALUES (4, N'ada@example.com'), (5, N'five')");
    Result.of("run", pipeline).exits(0);
    shop.change("DELETE dbo.orders WHERE id = 4");
    PipelineSpec spec = PipelineFile.load(pipeline);
    Storage dying =
        Intercepted.by(
                (call, proceed) -> {
                  if (call.startsWith("delete history/orders/_delta_log/")
                      && call.endsWith("1.json")) {
                    throw new IOException("killed");
                  }
                  return proceed.call();
                })
            .apply(storage);
    assertThatThrownBy(
            () ->
                new Eraser(spec, Environment.of(spec).withStorage(dying), stage -> {})
                    .run(
                        new EraseRequest(
                            "dbo.orders", new EraseRequest.Matches(List.of("id=4")), false),
                        new Cancellation()))
        .hasMessageContaining("killed");
    assertThat(ByteSearch.filesWith(storage, "ada@example.com"))
        .anyMatch(path -> path.startsWith("history/"));

    try (Program served =
        new Program(folder, "serve", onStore(shop.pipeline("continuous: true", objects)))) {
      served.await("started by");
      Result.of("erase", pipeline, "--table", "dbo.orders", "--match", "id=4").exits(0);
      shop.change("DELETE dbo.orders WHERE id = 5");
      served.await("(?s)Pausing.*started by");
      served.terminate().exits(0);
    }

    assertThat(ByteSearch.filesWith(storage, "ada@example.com")).isEmpty();
    Result.of("run", pipeline).exits(0);
    Result.of("verify", pipeline).exits(0);
  }

  @Test
  void theLogOutgrowsACheckpoint() throws IOException {
    Path pipeline = onStore(shop.pipeline(TestShop.QUICK));
    Result.of("run", pipeline).exits(0);
    for (int id = 4; storage.find("dbo/orders/_delta_log/_last_checkpoint").isEmpty(); id++) {
      shop.change(
          "DELETE dbo.orders WHERE id > 3; INSERT dbo.orders (id) VALUES (%d)".formatted(id));
      Result.of("run", pipeline).exits(0);
    }
    shop.change("DELETE dbo.orders WHERE id > 2");
    Result.of("run", pipeline).exits(0);

    assertThat(TestShop.csv(pipeline, TOTALS + "dbo.orders")).endsWith("\n2,3,two\n");
  }

  @Test
  void aCancelledSnapshotIsStagedAndTakenUp() throws IOException {
    Path pipeline = onStore(shop.pipeline(TestShop.QUICK));
    shop.change("INSERT INTO dbo.orders (id) SELECT value FROM GENERATE_SERIES(4, 1000)");
    Cancellation stop = new Cancellation();
    AtomicInteger chunks = new AtomicInteger();
    shop.server.onRequest(
        request -> {
          if (request.sql().contains("SELECT OBJECT_ID(") && chunks.incrementAndGet() == 8) {
            stop.cancel();
          }
          return Fault.none();
        });

    assertThat(inSmallSteps(pipeline, stop).state()).isEqualTo(UpdateReport.State.CANCELED);
    assertThat(storage.find("_tailrace/shop/staging/dbo.orders/work.json")).isPresent();
    assertThat(storage.list("dbo/orders")).isEmpty();
    shop.change("DELETE dbo.orders WHERE id = 1");
    assertThat(inSmallSteps(pipeline, new Cancellation()).caughtUp()).isTrue();

    assertThat(chunks.get()).as("ten chunks, of which few are read twice").isLessThan(16);
    assertThat(TestShop.csv(pipeline, TOTALS + "dbo.orders")).endsWith("\n999,500499,two\n");
    assertThat(storage.find("_tailrace/shop/staging/dbo.orders/work.json")).isEmpty();
  }

  @Test
  void racingUpdatesApplyEachChangeOnce() throws Exception {
    Path pipeline = onStore(shop.pipeline(TestShop.QUICK, EVERY_MODE));
    for (int round = 1; round <= 3; round++) {
      assertThat(atOnce(2, () -> Result.of("run", pipeline)))
          .allSatisfy(result -> assertThat(result.status()).as("%s", result).isIn(0, 4))
          .anyMatch(result -> result.status() == 0);
      assertThat(TestShop.csv(pipeline, "SELECT count(*) FROM log.orders"))
          .endsWith("\n" + (3 + 6 * (round - 1)) + "\n");
      shop.change("UPDATE dbo.orders SET note = N'round %d'".formatted(round));
    }
  }

  Path onStore(Path pipeline) throws IOException {
    return onStore(pipeline, url, options());
  }

  static Path onStore(Path pipeline, String location, Map<String, String> options)
      throws IOException {
    return Files.writeString(
        pipeline,
        Files.readString(pipeline)
            .replace(
                "storage: the lake",
                "storage: %s\nstorage_options: %s"
                    .formatted(location, new ObjectMapper().writeValueAsString(options))));
  }

  static <T> List<T> atOnce(int count, Callable<T> work) throws Exception {
    CyclicBarrier start = new CyclicBarrier(count);
    Callable<T> together =
        () -> {
          start.await();
          return work.call();
        };
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(Collections.nCopies(count, together))) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }

  /** With chunks of 100 rows, spilled runs and several files, all staged at once. */
  private static UpdateReport inSmallSteps(Path file, Cancellation cancellation) {
    PipelineSpec pipeline = PipelineFile.load(file);
    Environment real = Environment.of(pipeline);
    Limits small =
        new Limits(
            100,
            100,
            1 << 16,
            256,
            4096,
            Duration.ofSeconds(15),
            Duration.ZERO,
            Duration.ofMillis(5));
    return new UpdateRunner(
            pipeline, new Environment(real.clock(), real.storage(), real.workers(), tasks -> small))
        .run(UpdateRequest.of(UpdateRequest.Cause.API_CALL), new UpdateListener() {}, cancellation);
  }
}
