package io.tailrace.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * What the commits since Tailrace's last one say of themselves.
 *
 * @param seal of that last commit; empty if a release that wrote none made it
 * @param own its version, if the log reaches back to it without a gap
 * @param torn whether it has lost lines
 * @param movedFiles whether a later commit adds or removes a file
 * @param firstChange the oldest later commit that changes rows
 */
public record Trail(
    Optional<Seal> seal,
    OptionalLong own,
    boolean torn,
    boolean movedFiles,
    Optional<Change> firstChange) {
  public record Change(long version, String operation) {}

  static Trail of(LogVersion head, CommitFiles commits) throws IOException {
    if (head.isOwn()) {
      return new Trail(head.seal(), OptionalLong.of(head.number()), false, false, Optional.empty());
    }
    boolean moved = false;
    Optional<Change> change = Optional.empty();
    for (long number = head.number(); number >= 0; number--) {
      Optional<List<JsonNode>> commit = commits.actions(number);
      if (commit.isEmpty()) {
        break;
      }
      List<JsonNode> actions = commit.get();
      long version = number;
      Optional<Seal> seal = head.seal().filter(found -> found.version() == version);
      if (seal.isPresent() || isUnsealedOwn(actions)) {
        boolean torn = seal.filter(found -> found.lines() != actions.size()).isPresent();
        return new Trail(seal, OptionalLong.of(number), torn, moved, change);
      }
      List<JsonNode> files =
          actions.stream()
              .flatMap(action -> Stream.of(action.path("add"), action.path("remove")))
              .filter(JsonNode::isObject)
              .toList();
      moved |= !files.isEmpty();
      if (files.stream().anyMatch(file -> file.path("dataChange").asBoolean(true))) {
        change =
            Optional.of(
                new Change(
                    number, texts(actions, "/commitInfo/operation").findFirst().orElse("unnamed")));
      }
    }
    return new Trail(head.seal(), OptionalLong.empty(), false, moved, change);
  }

  private static boolean isUnsealedOwn(List<JsonNode> actions) {
    return texts(actions, "/commitInfo/engineInfo").anyMatch(CommitText.ENGINE::equals)
        && texts(actions, "/domainMetadata/domain").anyMatch(CommitText.DOMAIN::equals);
  }

  private static Stream<String> texts(List<JsonNode> actions, String pointer) {
    return actions.stream()
        .map(action -> action.at(pointer))
        .filter(JsonNode::isTextual)
        .map(JsonNode::asText);
  }
}
