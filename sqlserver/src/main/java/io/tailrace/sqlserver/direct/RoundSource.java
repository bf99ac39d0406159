package io.tailrace.sqlserver.direct;

import io.tailrace.core.closure.CaptureJob;
import io.tailrace.core.error.Cancellation;
import io.tailrace.core.log.Position;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.model.SourceId;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollResult;
import io.tailrace.sqlserver.ObjectStates;
import io.tailrace.sqlserver.Retention;
import io.tailrace.sqlserver.SourceDatabase;
import java.util.List;
import java.util.Optional;

/** A source whose tables are read now and then, with no log to follow. */
abstract class RoundSource extends DirectSource {
  private final Rounds rounds;

  RoundSource(
      PipelineSpec pipeline, SourceDatabase discovered, SourceId id, Clock clock, Pace pace) {
    super(pipeline, discovered, id.method());
    this.rounds = new Rounds(clock, pace, id.readInterval());
  }

  /** Answers the tables that can go on. Those before the round are due. */
  abstract void answer(
      List<DirectTable> tables,
      Position round,
      long rowLimit,
      Answers answers,
      Cancellation cancellation);

  @Override
  public final PollResult poll(PollRequest request, Cancellation cancellation) {
    Optional<Position> quiet = rounds.quiet(request);
    if (quiet.isPresent()) {
      return new PollResult(
          quiet.get().time(),
          quiet,
          CaptureJob.UNKNOWN,
          Optional.empty(),
          Optional.empty(),
          false,
          List.of());
    }
    Answers answers = new Answers();
    ObjectStates.Look look = look(request.targets(), cancellation);
    Position round = rounds.advance(look.now(), request.targets());
    answer(
        tables(request.targets(), look, answers, cancellation),
        round,
        request.rowLimit(),
        answers,
        cancellation);
    return answers.result(round);
  }

  @Override
  public final Optional<Retention> retention(Cancellation cancellation) {
    return Optional.empty();
  }
}
