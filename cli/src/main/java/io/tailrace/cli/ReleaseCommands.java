package io.tailrace.cli;

import java.util.ArrayList;
import java.util.List;

/** Adds the commands that need DuckDB or the simulator. */
public final class ReleaseCommands implements CommandSet {
  @Override
  public List<Class<?>> including(List<Class<?>> common) {
    List<Class<?>> all = new ArrayList<>();
    all.add(DemoCommand.class);
    all.addAll(common);
    all.add(SqlCommand.class);
    all.add(SimCommand.class);
    return all;
  }
}
