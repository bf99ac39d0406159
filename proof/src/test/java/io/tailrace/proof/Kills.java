package io.tailrace.proof;

import io.tailrace.storage.LocalStorage;
import java.nio.file.Files;
import java.nio.file.Path;

/** The command behind {@code proof/run kills}: kills the real program as often as it is told. */
public final class Kills {
  /** After these, a new database and lake are made, so that snapshots are hit too. */
  private static final int KILLS_PER_LAKE = 5;

  private Kills() {}

  /** Takes the number of kills. */
  public static void main(String[] arguments) throws Exception {
    if (arguments.length != 1 || !arguments[0].matches("[1-9]\\d{0,5}")) {
      System.err.println("Usage: proof/run kills COUNT");
      System.exit(2);
    }
    Tally tally = new Tally();
    Path folder = Files.createTempDirectory("tailrace-kills");
    System.err.println("Working in " + folder + ", which stays if a check fails");
    long seed = 1;
    for (int left = Integer.parseInt(arguments[0]); left > 0; left -= KILLS_PER_LAKE) {
      Path lake = Files.createDirectory(folder.resolve("seed-" + seed));
      tally.addAll(KillRun.run(seed++, Math.min(left, KILLS_PER_LAKE), lake));
      System.err.println(tally.get("kills") + " kills");
    }
    new LocalStorage(folder).delete("");
    System.out.print(tally);
  }
}
