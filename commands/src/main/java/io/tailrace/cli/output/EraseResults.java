package io.tailrace.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tailrace.pipeline.erase.EraseResult;
import java.util.List;
import java.util.stream.Collectors;

/** What an erasure did, for people and as JSON. */
public final class EraseResults {
  private EraseResults() {}

  public static String text(List<EraseResult> results) {
    return results.stream()
        .map(result -> Terminal.printable(result.message()))
        .collect(Collectors.joining("\n"));
  }

  public static String json(List<EraseResult> results, boolean dryRun) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("dry_run", dryRun);
    ObjectNode tables = json.putObject("tables");
    results.forEach(result -> tables.putPOJO(result.destination().toString(), result.details()));
    return json.toString();
  }
}
