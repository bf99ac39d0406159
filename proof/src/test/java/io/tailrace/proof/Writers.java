package io.tailrace.proof;

import io.tailrace.proof.oracle.Model;
import io.tailrace.proof.oracle.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** The application: sessions whose transactions interleave, mirrored into the model. */
final class Writers implements AutoCloseable {
  private record Writer(String name, Session session, List<Model.Effect> pending) {}

  private final List<SourceTable> tables;
  private final Model model;
  private final Dice dice;
  private final SplittableRandom random;
  private final List<Writer> writers = new ArrayList<>();

  Writers(List<SourceTable> tables, Model model, Dice dice, Supplier<Session> sessions) {
    this.tables = tables;
    this.model = model;
    this.dice = dice;
    this.random = dice.newStream();
    for (String name : List.of("w1", "w2")) {
      writers.add(
          new Writer(tables.get(0).database() + " " + name, sessions.get(), new ArrayList<>()));
    }
  }

  /** The end of every transaction. Its row in a captured table tells the model the commit's LSN. */
  static String commit(Model model) {
    return "INSERT audit.marker (number) VALUES (" + model.nextNumber() + "); COMMIT;";
  }

  /** One session runs a few statements, and then commits, rolls back or leaves them open. */
  void step(boolean mayStayOpen) {
    Writer writer = Dice.pick(random, writers);
    for (int i = random.nextInt(1, 4); i > 0; i--) {
      write(writer);
    }
    if (!writer.pending().isEmpty()
        && !(mayStayOpen
            && dice.strikes(Hazard.INTERLEAVED_TRANSACTION, 0.3, writer.name() + " stays open"))) {
      end(writer);
    }
  }

  boolean areOpen() {
    return writers.stream().anyMatch(writer -> !writer.pending().isEmpty());
  }

  void endAll() {
    writers.stream().filter(writer -> !writer.pending().isEmpty()).forEach(this::end);
  }

  @Override
  public void close() {
    writers.forEach(writer -> writer.session().close());
  }

  private void write(Writer writer) {
    SourceTable table = Dice.pick(random, tables);
    // With no index, nothing but this would stop two sessions from taking one key.
    if (table.kind() == SourceTable.KeyKind.DECLARED
        && writers.stream()
            .filter(other -> !other.equals(writer))
            .flatMap(other -> other.pending().stream())
            .anyMatch(effect -> effect.table().equals(table.name()))) {
      return;
    }
    Model.Table committed = model.latest(table.name());
    List<Row> rows = committed.rows();
    for (Model.Effect effect : writer.pending()) {
      rows = effect.table().equals(table.name()) ? effect.applyTo(rows) : rows;
    }
    Change change =
        Change.draw(
            random,
            table,
            new Model.Table(committed.columns(), rows),
            dice.enabled().contains(Hazard.KEY_UPDATE));
    if (!table.isValid(change.effect().applyTo(rows))) {
      return;
    }
    if (!writer
        .session()
        .attempt((writer.pending().isEmpty() ? "BEGIN TRAN; " : "") + change.sql())) {
      dice.note(writer.name() + " met a lock and rolled back");
      writer.pending().clear();
      return;
    }
    dice.note(writer.name() + " " + change.sql());
    writer.pending().add(change.effect());
    if (change.movesKeys()) {
      dice.fired(Hazard.KEY_UPDATE, "");
    }
  }

  private void end(Writer writer) {
    if (dice.strikes(Hazard.ROLLBACK, 0.15, writer.name())) {
      writer.session().attempt("ROLLBACK");
    } else if (writer.session().attempt(commit(model))) {
      dice.note(writer.name() + " commit " + model.nextNumber());
      dice.count("source commits", 1);
      model.commit(writer.pending());
    }
    writer.pending().clear();
  }
}
