package io.tailrace.sqlserver.direct;

import io.tailrace.core.log.Lsn;
import io.tailrace.core.log.Position;
import io.tailrace.core.spi.Bookmark;
import io.tailrace.core.spi.Clock;
import io.tailrace.core.spi.PollRequest;
import io.tailrace.core.spi.PollTarget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The positions of a source that has none of its own. All its tables are read once in a round, and
 * a round's position is its time on the server, in milliseconds, or else the next number.
 */
final class Rounds {
  private final Clock clock;
  private final Pace pace;
  private final Duration interval;
  private Optional<Position> current = Optional.empty();
  private Duration startedAt = Duration.ZERO;

  Rounds(Clock clock, Pace pace, Duration interval) {
    this.clock = clock;
    this.pace = pace;
    this.interval = interval;
  }

  static Position at(Instant now, Stream<Position> taken) {
    long next =
        taken
            .mapToLong(position -> position.lsn().high() + 1)
            .reduce(now.toEpochMilli(), Math::max);
    // The position just before it is free for a comparison of keys.
    return new Position(new Lsn(next, (short) 1), now, null);
  }

  /** The round, if it goes on and every table has had its turn. */
  Optional<Position> quiet(PollRequest request) {
    return current.filter(round -> !isOver() && request.quietAt().equals(current));
  }

  /** The present round, or a new one. A look at the tables has none, and so makes none due. */
  Position advance(Instant now, List<PollTarget> targets) {
    if (pace == Pace.LOOK) {
      return new Position(Lsn.ZERO, now, null);
    }
    List<Position> positions =
        targets.stream()
            .flatMap(target -> target.followed().stream())
            .map(Bookmark::position)
            .toList();
    if (current.isEmpty()
        || isOver()
        || positions.stream().anyMatch(position -> position.isAfter(current.orElseThrow()))) {
      current = Optional.of(at(now, Stream.concat(current.stream(), positions.stream())));
      startedAt = clock.ticks();
    }
    return current.orElseThrow();
  }

  private boolean isOver() {
    return pace == Pace.CONTINUOUS && clock.ticks().minus(startedAt).compareTo(interval) >= 0;
  }
}
