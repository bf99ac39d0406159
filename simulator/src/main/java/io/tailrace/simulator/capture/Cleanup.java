package io.tailrace.simulator.capture;

import io.tailrace.simulator.storage.Database;
import io.tailrace.simulator.storage.Hint;
import io.tailrace.simulator.storage.Row;
import io.tailrace.simulator.storage.Scan;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.storage.TableWriter;
import io.tailrace.simulator.storage.Transaction;
import io.tailrace.simulator.value.SqlError;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Raises the low ends of instances and then deletes what lies below them.
 *
 * @param steps runs one step in a transaction, and commits it unless the caller has one open
 */
record Cleanup(Database database, LogReader reader, Consumer<Consumer<Transaction>> steps) {
  /** What the cleanup job does. Retention counts back from the newest entry, not from now. */
  void expire(Duration retention, long threshold) {
    raiseAndPurge(
        metadata -> {
          byte[] max = metadata.maxLsn();
          LocalDateTime newest = max == null ? null : metadata.commitTime(max);
          byte[] mark =
              newest == null ? null : metadata.lsnNear(newest.minus(retention), false, true);
          List<Instance> instances = metadata.instances();
          if (mark != null) {
            instances.forEach(instance -> raise(metadata, instance, mark));
          }
        },
        instance -> true,
        threshold);
  }

  /** What sp_cdc_cleanup_change_table does. */
  void clean(String name, byte @Nullable [] mark, long threshold) {
    raiseAndPurge(
        metadata -> {
          Instance instance = metadata.instance(name).orElseThrow(() -> CdcErrors.noInstance(name));
          if (mark != null) {
            raise(metadata, instance, checked(metadata, instance, mark));
          }
        },
        instance -> database.collation().equal(instance.name(), name),
        threshold);
  }

  private static byte[] checked(Metadata metadata, Instance instance, byte[] mark) {
    LocalDateTime time = metadata.commitTime(mark);
    if (time == null) {
      throw new SqlError(
          22964,
          "The low water mark %s is not the start_lsn of an entry in cdc.lsn_time_mapping."
              .formatted(Lsns.hex(mark)));
    }
    if (!instance.covers(mark)) {
      throw new SqlError(
          22957,
          "The low water mark %s is outside the range of capture instance '%s'."
              .formatted(Lsns.hex(mark), instance.name()));
    }
    return Objects.requireNonNull(metadata.lsnNear(time, false, true));
  }

  private static void raise(Metadata metadata, Instance instance, byte[] mark) {
    if (instance.covers(mark)) {
      metadata.update(CdcTable.CHANGE_TABLES, instance, row -> true, Instance.START_LSN, mark);
    }
  }

  private void raiseAndPurge(Consumer<Metadata> raise, Predicate<Instance> purged, long threshold) {
    List<Instance> instances = new ArrayList<>();
    steps.accept(
        transaction -> {
          reader.holdOff(transaction);
          Metadata metadata = new Metadata(database, transaction, Set.of());
          raise.accept(metadata);
          instances.addAll(metadata.instances());
        });
    for (Instance instance : instances) {
      Table table = database.table(instance.objectId());
      byte[] start = instance.startLsn();
      if (table != null && start != null && purged.test(instance)) {
        deleteBelow(table, start, threshold);
      }
    }
    instances.stream()
        .map(Instance::startLsn)
        .filter(Objects::nonNull)
        .min(Lsns::compare)
        .ifPresent(
            lowest -> deleteBelow(CdcTable.LSN_TIME_MAPPING.in(database), lowest, threshold));
  }

  /** Both kinds of table are clustered on an LSN in their first column. */
  private void deleteBelow(Table table, byte[] lsn, long threshold) {
    AtomicBoolean more = new AtomicBoolean(true);
    while (more.get()) {
      steps.accept(
          transaction -> {
            TableWriter writer = transaction.write(table, Set.of(Hint.UPDLOCK));
            Scan scan =
                writer
                    .reader()
                    .scan(null, row -> Lsns.compare((byte[]) row[0], lsn) < 0 ? 0 : 1, false);
            for (long count = 0; count < threshold && more.get(); count++) {
              Row row = scan.next();
              if (row == null) {
                more.set(false);
              } else {
                writer.delete(row);
              }
            }
          });
    }
  }
}
