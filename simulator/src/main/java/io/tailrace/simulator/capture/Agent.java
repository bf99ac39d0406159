package io.tailrace.simulator.capture;

import io.tailrace.simulator.engine.catalog.Catalog;
import io.tailrace.simulator.engine.catalog.Server;
import java.util.Map;
import java.util.TreeMap;

/** SQL Server Agent: the jobs of all databases. */
final class Agent {
  private final Server server;
  private final Map<String, Jobs> jobs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Agent(Server server) {
    this.server = server;
  }

  synchronized Jobs jobs(Catalog catalog) {
    return jobs.computeIfAbsent(catalog.name(), name -> new Jobs(server, name));
  }

  synchronized void forget(Catalog catalog) {
    Jobs dropped = jobs.remove(catalog.name());
    if (dropped != null) {
      dropped.close();
    }
  }

  synchronized void close() {
    jobs.values().forEach(Jobs::close);
  }
}
