package io.tailrace.core.apply;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a merge is given, for a table of an id and a value. Commit number n has the LSN n, and is
 * made n seconds after 1970 unless a test says otherwise.
 */
record Rows(RowKind kind, List<List<Object>> values) {
  record Image(int operation, int id, String value) {}

  static List<Object> row(int id, String value) {
    return Arrays.asList(id, value);
  }

  static Rows snapshot(List<?>... rows) {
    return new Rows(
        RowKind.SNAPSHOT, Arrays.stream(rows).<List<Object>>map(ArrayList::new).toList());
  }

  static Rows repair(int id, String value, long copies) {
    return new Rows(RowKind.REPAIR, List.of(Arrays.asList(id, value, copies)));
  }

  static Rows commit(int number, Image... images) {
    return commitAt(number, number, images);
  }

  static Rows commitAt(int number, int second, Image... images) {
    List<List<Object>> rows = new ArrayList<>();
    for (Image image : images) {
      int place = rows.size() + 1;
      rows.add(
          Arrays.asList(
              image.id(),
              image.value(),
              image.operation(),
              lsn(number).toBytes(),
              time(second),
              lsn(place).toBytes(),
              place));
    }
    return new Rows(RowKind.CHANGE, rows);
  }

  static Image delete(int id, String value) {
    return new Image(1, id, value);
  }

  static Image insert(int id, String value) {
    return new Image(2, id, value);
  }

  static Image before(int id, String value) {
    return new Image(3, id, value);
  }

  static Image after(int id, String value) {
    return new Image(4, id, value);
  }

  static Rows update(int number, int id, String from, String to) {
    return commit(number, before(id, from), after(id, to));
  }

  static Lsn lsn(int number) {
    return new Lsn(0, (short) number);
  }

  static Instant time(int second) {
    return Instant.ofEpochSecond(second);
  }

  static Position position(int number) {
    return new Position(lsn(number), time(number), null);
  }
}
