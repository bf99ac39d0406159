package io.tailrace.simulator.capture;

import io.tailrace.simulator.endpoint.Variation;
import io.tailrace.simulator.engine.catalog.Caller;
import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Procedure;
import io.tailrace.simulator.engine.catalog.Server;
import io.tailrace.simulator.engine.catalog.SystemFunction;
import io.tailrace.simulator.engine.catalog.View;
import io.tailrace.simulator.function.Argument;
import io.tailrace.simulator.query.Relation;
import io.tailrace.simulator.storage.Table;
import io.tailrace.simulator.syntax.Name;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Change data capture on one server, as the engine sees it. */
public final class Capture implements AutoCloseable {
  private final Server server;
  private final Agent agent;
  private final Enabling enabling;

  public Capture(Server server) {
    agent = new Agent(server);
    enabling = new Enabling(agent);
    this.server = server;
  }

  /** The procedures of the schema sys, by name. */
  public Map<String, Procedure> procedures() {
    Map<String, Procedure> procedures = new HashMap<>(enabling.procedures());
    procedures.putAll(new JobProcedures(agent).procedures());
    procedures.putAll(HelpProcedures.procedures());
    if (server.options().has(Variation.AMAZON_RDS)) {
      Enabling.wrap(procedures, "rds_cdc_enable_db");
    }
    if (server.options().has(Variation.CLOUD_SQL)) {
      Enabling.wrap(procedures, "gcloudsql_cdc_enable_db");
    }
    return procedures;
  }

  /** The scalar functions of the schema sys, by name. */
  public Map<String, SystemFunction> functions() {
    return LsnFunctions.functions();
  }

  /** The views of the schema sys, by name. */
  public Map<String, View> views() {
    return Map.of(
        "dm_cdc_log_scan_sessions",
            new View(ScanHistory.SESSIONS, fromHistory(ScanHistory::sessions)),
        "dm_cdc_errors", new View(ScanHistory.ERRORS, fromHistory(ScanHistory::errors)));
  }

  public Optional<Relation.Computed> tableFunction(
      Caller caller, Name name, List<Argument> arguments) {
    return ChangeFunction.find(caller, name).map(function -> function.bind(arguments));
  }

  public Optional<Integer> tableFunctionId(Caller caller, Name name) {
    return ChangeFunction.find(caller, name).map(ChangeFunction::objectId);
  }

  public TrackedTable tracked(Caller caller, Table table) {
    return new TrackedTable(caller, table, agent);
  }

  /** Keeps the log and the change tables in step until the caller's transaction ends. */
  public void holdOff(Caller caller) {
    if (caller.catalog().cdcEnabled()) {
      agent.jobs(caller.catalog()).reader().holdOff(caller.work().transaction());
    }
  }

  /** Removes capture from a restored database that does not keep it. */
  public void remove(Caller caller) {
    if (caller.catalog().cdcEnabled()) {
      enabling.disableDatabase(caller);
    } else {
      agent.forget(caller.catalog());
    }
  }

  public void dropJobs(Catalog catalog) {
    agent.jobs(catalog).dropAll();
  }

  public void addIdleEntry(Catalog catalog, Runnable beforeItsTime) {
    agent.jobs(catalog).reader().addIdleEntry(catalog.database(), beforeItsTime);
  }

  public void databaseDropped(Catalog catalog) {
    agent.forget(catalog);
  }

  @Override
  public void close() {
    agent.close();
  }

  private Function<Caller, List<@Nullable Object[]>> fromHistory(
      Function<ScanHistory, List<@Nullable Object[]>> rows) {
    return caller -> {
      caller.requireOnDatabase(
          caller.server().version() >= 2022
              ? "VIEW DATABASE PERFORMANCE STATE"
              : "VIEW DATABASE STATE");
      return caller.catalog().cdcEnabled()
          ? rows.apply(agent.jobs(caller.catalog()).reader().history())
          : List.of();
    };
  }
}
