package io.tailrace.simulator.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.tailrace.simulator.value.Collation;
import io.tailrace.simulator.value.SqlType;
import java.time.Clock;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StorageTest {
  private static final Index KEY = Index.of(1, 7, "pk", Index.Kind.PRIMARY_KEY, List.of(1));
  private static final Index BY_VALUE = Index.of(2, 0, "ix", Index.Kind.PLAIN, List.of(2));

  private final Storage storage = new Storage(Clock.systemUTC(), Set.of());
  private final Database database = storage.createDatabase("shop", Collation.DEFAULT);
  private final Client client = storage.newClient(51);
  private Table table;

  @BeforeEach
  void createTable() {
    Transaction transaction = client.begin();
    List<Column> columns =
        List.of(Column.of(1, "id", SqlType.INT, false), Column.of(2, "v", SqlType.INT, true));
    table =
        database.createTable(
            transaction,
            database.schema("dbo"),
            "t",
            TableDefinition.of(columns, List.of(KEY, BY_VALUE)));
    table.setCapturedColumnIds(transaction, Set.of(1, 2));
    transaction.commit();
  }

  @Test
  void followsAModelThroughRandomCommitsAndRollbacksWhileASnapshotStaysStill() {
    database.setSnapshotAllowed(true);
    Client old = storage.newClient(52);
    old.setIsolation(Isolation.SNAPSHOT);
    Transaction snapshot = old.begin();
    Map<Integer, Integer> seenBySnapshot = read(snapshot, null, false);
    Random random = new Random(20_260_101);
    TreeMap<Integer, Integer> committed = new TreeMap<>();
    for (int round = 0; round < 60; round++) {
      Transaction transaction = client.begin();
      TreeMap<Integer, Integer> model = new TreeMap<>(committed);
      for (int step = 0; step < 200; step++) {
        int id = random.nextInt(3000);
        Integer value = random.nextInt(4) == 0 ? null : random.nextInt(50);
        put(transaction, id, value);
        model.compute(id, (key, before) -> value);
      }
      if (random.nextInt(3) == 0) {
        transaction.rollBack();
      } else {
        transaction.commit();
        committed = model;
      }
      Transaction reader = client.begin();
      assertThat(read(reader, KEY, false)).containsExactlyEntriesOf(committed);
      assertThat(read(reader, KEY, true)).containsExactlyEntriesOf(committed.descendingMap());
      assertThat(read(reader, BY_VALUE, false)).isEqualTo(committed);
      assertThat(List.copyOf(read(reader, BY_VALUE, false).values())).isSorted();
      assertThat(table.rowCount()).isEqualTo(committed.size());
      assertThat(read(snapshot, null, false)).isEqualTo(seenBySnapshot);
      if (round % 7 == 0) {
        snapshot.commit();
        snapshot = old.begin();
        seenBySnapshot = read(snapshot, null, false);
      }
    }
    snapshot.commit();
    assertThat(table.contents().values(row -> true)).as("versions kept").hasSize(committed.size());
  }

  @Test
  void aLockingScanGivesEachRowOnceWhileWritersUpdateAndRollBack() throws Exception {
    commit(transaction -> IntStream.range(0, 600).forEach(id -> put(transaction, id, 0)));
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              Client other = storage.newClient(52);
              Random random = new Random(7);
              for (int round = 0; round < 20_000; round++) {
                Transaction transaction = other.begin();
                int id = random.nextInt(600);
                if (round % 3 == 0) {
                  put(transaction, id, null);
                }
                put(transaction, id, round % 2 == 0 ? round : -1);
                if (round % 2 == 0) {
                  transaction.commit();
                } else {
                  transaction.rollBack();
                }
              }
            });
    do {
      assertThat(read(client.begin(), KEY, false)).hasSize(600).doesNotContainValue(-1);
      assertThat(read(client.begin(), KEY, true)).hasSize(600).doesNotContainValue(-1);
    } while (!writer.isDone());
    writer.get();
  }

  @Test
  void keepsTwoVersionsOfARowThatOneTransactionUpdatesManyTimes() {
    commit(transaction -> put(transaction, 1, 0));
    Transaction transaction = client.begin();
    put(transaction, 1, 1);
    Transaction.Savepoint savepoint = transaction.savepoint();
    IntStream.range(2, 100).forEach(value -> put(transaction, 1, value));
    assertThat(table.contents().values(row -> true)).hasSize(2);
    transaction.rollBackTo(savepoint);
    transaction.commit();
    assertThat(read(client.begin(), BY_VALUE, false)).containsExactly(Map.entry(1, 1));
  }

  @Test
  void anOpenScanBlocksNeitherWritersNorDdl() {
    commit(transaction -> IntStream.range(0, 3).forEach(id -> put(transaction, id, 0)));
    Scan scan = storage.newClient(52).begin().read(table, Set.of()).scan();
    assertThat(scan.next().values()).containsExactly(0, 0);
    client.setLockTimeoutMillis(0);
    commit(transaction -> put(transaction, 1, 5));
    commit(table::truncate);
    assertThat(scan.next().values()).containsExactly(1, 5);
    assertThat(scan.next().values()).containsExactly(2, 0);
    assertThat(scan.next()).isNull();
  }

  @Test
  void logsInCommitOrderAndLeavesOutWhatWasRolledBack() {
    Transaction first = client.begin();
    put(first, 1, 10);
    Transaction.Savepoint savepoint = first.savepoint();
    put(first, 2, 20);
    first.rollBackTo(savepoint);
    commit(second -> put(second, 3, 30));
    first.commit();

    List<CommittedTransaction> log = database.log().pending(10);
    assertThat(log).map(StorageTest::describe).containsExactly("null>[3, 30]", "null>[1, 10]");
    assertThat(log.get(1).beginLsn()).isLessThan(log.get(0).beginLsn());
    assertThat(log.get(1).commitLsn()).isGreaterThan(log.get(0).commitLsn());
    assertThat(database.log().idleLsn()).isEmpty();
    database.log().discardThrough(log.get(1).commitLsn());
    assertThat(database.log().idleLsn().orElseThrow()).isGreaterThan(log.get(1).commitLsn());
  }

  @Test
  void logsAKeyUpdateAsDeletesAndThenInserts() {
    commit(transaction -> IntStream.of(1, 2).forEach(id -> put(transaction, id, id * 10)));
    commit(
        transaction -> {
          TableWriter writer = transaction.write(table, Set.of());
          Scan scan = writer.reader().scan();
          writer.update(
              List.of(scan.next(), scan.next()),
              List.of(new Object[] {2, 10}, new Object[] {3, 20}));
          writer.finish();
        });
    assertThat(describe(database.log().pending(2).get(1)))
        .isEqualTo("[1, 10]>null [2, 20]>null null>[2, 10] null>[3, 20]");
  }

  @Test
  void lsnBytesKeepTheOrderAcrossBlocksAndFiles() {
    for (long lsn = 1; lsn < 250_000; lsn++) {
      assertThat(Arrays.compareUnsigned(Lsn.bytes(lsn), Lsn.bytes(lsn + 1))).isNegative();
    }
  }

  @Test
  void aRestoreHasWhatWasCommittedAtTheBackupAndReusesLaterLsns() {
    commit(transaction -> put(transaction, 1, 10));
    Transaction open = storage.newClient(52).begin();
    put(open, 2, 20);
    Database backup = storage.backup(database);
    open.commit();
    long lostLsn = database.log().pending(2).get(1).commitLsn();

    Database restored = storage.restore(backup, "shop");
    table = restored.table(table.objectId());
    assertThat(storage.database("SHOP")).isSameAs(restored);
    assertThat(read(client.begin(), null, false)).containsExactly(Map.entry(1, 10));
    assertThat(restored.log().pending(9))
        .map(StorageTest::describe)
        .containsExactly("null>[1, 10]");
    restored.log().discardThrough(lostLsn);
    assertThat(restored.log().idleLsn().orElseThrow()).isLessThanOrEqualTo(lostLsn);
  }

  private void commit(Consumer<Transaction> work) {
    Transaction transaction = client.begin();
    work.accept(transaction);
    transaction.commit();
  }

  /** Inserts or updates a row, or with a null value deletes it. */
  private void put(Transaction transaction, int id, Integer value) {
    TableWriter writer = transaction.write(table, Set.of());
    Row row =
        writer.reader().scan(KEY, writer.reader().keyOrder(KEY).startingWith(id), false).next();
    if (row == null && value != null) {
      writer.insert(new Object[] {id, value});
    } else if (row != null && value == null) {
      writer.delete(row);
    } else if (row != null) {
      writer.update(List.of(row), Collections.singletonList(new Object[] {id, value}));
    }
    writer.finish();
  }

  private Map<Integer, Integer> read(Transaction transaction, Index index, boolean backwards) {
    Map<Integer, Integer> rows = new LinkedHashMap<>();
    Scan scan = transaction.read(table, Set.of()).scan(index, KeyRange.ALL, backwards);
    for (Row row = scan.next(); row != null; row = scan.next()) {
      assertThat(rows.put((Integer) row.values()[0], (Integer) row.values()[1])).isNull();
    }
    return rows;
  }

  private static String describe(CommittedTransaction transaction) {
    return transaction.records().stream()
        .map(LogRecord.RowChange.class::cast)
        .map(change -> Arrays.toString(change.before()) + ">" + Arrays.toString(change.after()))
        .collect(Collectors.joining(" "));
  }
}
