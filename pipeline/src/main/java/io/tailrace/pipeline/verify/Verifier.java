package io.tailrace.pipeline.verify;

import io.tailrace.core.error.Cancellation;
import io.tailrace.core.model.BracketedNames;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.TableName;
import io.tailrace.pipeline.update.Environment;
import io.tailrace.pipeline.update.Inspection;
import io.tailrace.pipeline.update.Repairs;
import io.tailrace.pipeline.update.UpdateListener;
import io.tailrace.pipeline.update.UpdateReport;
import io.tailrace.pipeline.update.UpdateRequest;
import io.tailrace.pipeline.update.UpdateRunner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares a pipeline's tables with their source. It takes the pipeline's lock, and writes to the
 * lake, only to repair.
 *
 * @param progress told of each stage, in a sentence
 */
public record Verifier(PipelineSpec pipeline, Environment environment, Consumer<String> progress) {

  /**
   * Gives a verdict for each destination table.
   *
   * @throws TailraceException for what concerns all tables
   */
  public List<VerifyResult> run(VerifyRequest request, Cancellation cancellation) {
    try (Scratch scratch = new Scratch(pipeline, environment, cancellation)) {
      if (environment.storage().find(pipeline.stateFolder()).isEmpty()) {
        throw VerifyErrors.neverRun(pipeline);
      }
      Set<TableName> behind = new LinkedHashSet<>();
      List<VerifyResult> first = round(request, request.tables(), scratch, behind::addAll);
      if (behind.isEmpty()) {
        return first;
      }
      List<String> names = behind.stream().map(BracketedNames::of).toList();
      progress.accept(
          "Updating %s, whose changes must be applied before a repair."
              .formatted(
                  behind.stream().map(TableName::toString).collect(Collectors.joining(", "))));
      UpdateReport update =
          new UpdateRunner(pipeline, environment)
              .run(UpdateRequest.ofTables(names), UpdateListener.NONE, cancellation);
      Stream.concat(
              update.error().stream(),
              update.tables().stream().flatMap(table -> table.error().stream()))
          .forEach(error -> progress.accept("That update failed: " + error.problem()));
      List<VerifyResult> second = round(request, names, scratch, unused -> {});
      return first.stream().map(verdict -> latest(verdict, second)).toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private List<VerifyResult> round(
      VerifyRequest request, List<String> tables, Scratch scratch, Consumer<Set<TableName>> behind)
      throws IOException {
    // The lock comes first, so that the tables stay as they are opened.
    Optional<Repairs> repairs =
        request.repair() ? Optional.of(Repairs.lock(pipeline, environment)) : Optional.empty();
    try {
      VerifyPass round = new VerifyPass(scratch, repairs, progress);
      List<VerifyResult> verdicts =
          round.run(
              Inspection.toCompare(
                  pipeline, environment, scratch.estate(), tables, scratch.cancellation()),
              request.settle(),
              pipeline.engine().pollInterval());
      behind.accept(round.awaitingUpdate());
      return verdicts;
    } finally {
      repairs.ifPresent(Repairs::close);
    }
  }

  /**
   * A destination that the first round repaired is the same in the second, which must not hide it.
   */
  private static VerifyResult latest(VerifyResult first, List<VerifyResult> second) {
    return second.stream()
        .filter(later -> later.destination().equals(first.destination()))
        .filter(later -> !first.isRight() || later.state() != VerifyResult.State.SAME)
        .findFirst()
        .orElse(first);
  }
}
