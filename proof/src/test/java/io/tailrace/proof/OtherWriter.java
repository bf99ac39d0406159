package io.tailrace.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.core.spi.Storage;
import io.tailrace.proof.oracle.Oracle;
import io.tailrace.proof.oracle.Target;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** Another program with write access to the lake. It writes its commits itself, line by line. */
final class OtherWriter {
  private final World world;
  private final SplittableRandom random;
  private int names;

  OtherWriter(World world) {
    this.world = world;
    this.random = world.dice.newStream();
  }

  /** Perhaps commits to a table, which it may do at any moment. The weight scales all chances. */
  void step(double weight) {
    synchronized (world) {
      Oracle table = Dice.pick(random, world.oracles);
      List<ObjectNode> files = table.files();
      if (files.isEmpty()) {
        return;
      }
      String name = table.target().name();
      // No refresh gives history back, so only type 1 can be held against the model afterwards.
      if (table.target().mode() == Target.Mode.SCD_TYPE_1
          && world.dice.strikes(Hazard.FOREIGN_COMMIT, 0.4 * weight, name)) {
        table.expectForeignChange();
        if (random.nextBoolean()) {
          commit(table, "DELETE", files, List.of());
        } else {
          commit(table, "WRITE", List.of(), copies(table, files));
        }
      } else if (world.dice.strikes(Hazard.FOREIGN_OPTIMIZE, 0.4 * weight, name)) {
        commit(table, "OPTIMIZE", files, copies(table, files));
      }
    }
  }

  /** Perhaps keeps only the latest version's files. That is safe only while no update runs. */
  void vacuum() {
    Oracle table = Dice.pick(random, world.oracles);
    if (table.versionCount() > 0
        && world.dice.strikes(Hazard.FOREIGN_VACUUM, 0.3, table.target().name())) {
      Set<String> needed = table.neededNames();
      world.disk.list(table.target().folder()).stream()
          .filter(entry -> !entry.folder())
          .map(Storage.Entry::path)
          .filter(path -> !needed.contains(path.substring(path.lastIndexOf('/') + 1)))
          .forEach(world.disk::deleteDurably);
    }
  }

  /** The same rows under new names, and without the tags that tell Tailrace their keys. */
  private List<ObjectNode> copies(Oracle table, List<ObjectNode> files) {
    String folder = table.target().folder() + "/";
    List<ObjectNode> copies = new ArrayList<>();
    for (ObjectNode file : files) {
      String name = "part-" + ++names + ".parquet";
      write(folder + name, world.disk.read(folder + file.get("path").asText()).orElseThrow());
      copies.add(file.deepCopy().put("path", name).without("tags"));
    }
    return copies;
  }

  private void commit(
      Oracle table, String operation, List<ObjectNode> removed, List<ObjectNode> added) {
    boolean dataChange = !operation.equals("OPTIMIZE");
    StringBuilder lines =
        new StringBuilder("{\"commitInfo\":{\"operation\":\"" + operation + "\"}}\n");
    for (ObjectNode file : removed) {
      file.put("dataChange", dataChange).put("deletionTimestamp", System.currentTimeMillis());
      lines.append("{\"remove\":").append(file).append("}\n");
    }
    added.forEach(
        file -> lines.append("{\"add\":").append(file.put("dataChange", dataChange)).append("}\n"));
    String path = table.target().commitPath(table.versionCount());
    write(path, lines.toString().getBytes(UTF_8));
    world.committed(path);
  }

  private void write(String path, byte[] content) {
    world.disk.write(path, content);
    try {
      world.disk.sync(path);
    } catch (NoSuchFileException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
