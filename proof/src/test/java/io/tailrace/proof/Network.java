package io.tailrace.proof;

import io.tailrace.simulator.Fault;
import io.tailrace.simulator.Request;
import io.tailrace.simulator.RequestHook;
import java.util.Locale;
import java.util.SplittableRandom;

/** Stands between the product and the server: each request may fail, or let the source move on. */
final class Network implements RequestHook {
  static final String WRITES_IN_SCANS = "writes between a snapshot's rows";

  private static final int DEADLOCK = 1205;
  private static final int UNAVAILABLE = 40613;

  private final World world;
  private final SplittableRandom random;
  private int outageLeft;

  /** A short response escapes its cut, so a cut counts only when the request is made again. */
  private Request maybeCut;

  Network(World world) {
    this.world = world;
    this.random = world.dice.newStream();
  }

  void endOutage() {
    outageLeft = 0;
  }

  @Override
  public Fault before(Request request) {
    VirtualProcess process = world.running;
    if (!request.program().equals("tailrace") || process == null) {
      return Fault.none();
    }
    try {
      synchronized (world) {
        return decide(process, request);
      }
    } catch (RuntimeException | AssertionError failure) {
      world.fail(failure);
      return Fault.none();
    }
  }

  private Fault decide(VirtualProcess process, Request request) {
    String sql = request.sql();
    String what = process.kind().name().toLowerCase(Locale.ROOT);
    if (maybeCut != null
        && maybeCut.sql().equals(sql)
        && maybeCut.connection() != request.connection()) {
      world.dice.fired(Hazard.CONNECTION_CUT, what);
    }
    maybeCut = null;
    world.dice.note("  request: " + what);
    world.time.pass(random.nextInt(30));
    if (process.suffers(Hazard.HUNG_QUERY, 0.01, what)) {
      // The last thing done here, because the product's thread goes on at once.
      process.hang();
      return Fault.hang();
    }
    outageLeft +=
        outageLeft == 0 && process.suffers(Hazard.OUTAGE, 0.005, what) ? random.nextInt(6, 20) : 0;
    if (outageLeft > 0) {
      outageLeft--;
      return Fault.error(UNAVAILABLE, "The database is not currently available.");
    }
    if (process.suffers(Hazard.DEADLOCK_VICTIM, 0.03, what)) {
      return Fault.error(DEADLOCK, "The transaction was chosen as the deadlock victim.");
    }
    // By now a reader that meets locks has waited for them, so it finds the transactions ended.
    boolean waits = process.meetsLocks();
    if (waits) {
      world.server.endWriters();
    }
    // Only a hook on each statement can move the clock for a WAITFOR.
    if (!sql.contains("WAITFOR")) {
      int rows = random.nextInt(8);
      if (world.dice.rolls(Hazard.CONNECTION_CUT, 0.06)) {
        maybeCut = request;
        return Fault.disconnectAfterRows(rows);
      }
      if (world.dice.rolls(Hazard.LIVE_WRITER, what.equals("snapshot") ? 0.3 : 0.03 * pace())) {
        return Fault.afterRows(rows, () -> guarded(() -> write("in the middle of " + what, false)));
      }
    }
    return Fault.beforeStatement(
        statement -> guarded(() -> beforeStatement(statement, what, !waits)));
  }

  private void beforeStatement(String statement, String what, boolean mayStayOpen) {
    if (statement.startsWith("WAITFOR")) {
      world.time.pass(20);
    }
    if (statement.startsWith("SET") || statement.startsWith("DECLARE")) {
      return;
    }
    if (world.dice.rolls(Hazard.LIVE_WRITER, what.equals("snapshot") ? 0.08 : 0.015 * pace())) {
      write("during " + what, mayStayOpen);
    }
    // The moment at which cleanup is hardest to notice: after the poll, before the rows.
    if (what.equals("changes") && world.dice.rolls(Hazard.EARLY_CLEANUP, 0.02)) {
      world.administrators.get(world.server.any()).cleanUpEarly();
    }
    world.administrators.get(world.server.any()).tracking.step(0.02);
  }

  /** Without CDC, every read of changes meets the writers in the table itself. */
  private int pace() {
    return world.scenario.readsTables() ? 3 : 1;
  }

  private void write(String when, boolean mayStayOpen) {
    world.dice.fired(Hazard.LIVE_WRITER, when);
    world.dice.count(WRITES_IN_SCANS, when.equals("in the middle of snapshot") ? 1 : 0);
    world.time.pass(10L * random.nextInt(2));
    Database database = world.server.any();
    database.writers.step(mayStayOpen);
    world.administrators.get(database).step(0.1);
    if (random.nextBoolean()) {
      world.capture(database);
    }
  }

  private void guarded(Runnable action) {
    try {
      synchronized (world) {
        action.run();
      }
    } catch (RuntimeException | AssertionError failure) {
      world.fail(failure);
    }
  }
}
