package io.tailrace.pipeline.state;

import io.tailrace.core.model.Destination;
import io.tailrace.core.model.PipelineSpec;
import io.tailrace.core.spi.Storage;
import io.tailrace.engine.state.PipelineState;
import java.util.List;
import java.util.OptionalLong;

/**
 * A destination table as the last update left it.
 *
 * @param versionAtCut empty if the table is not exactly at the last completed cut
 */
public record LakeTable(Destination destination, OptionalLong versionAtCut, boolean settling) {
  public static List<LakeTable> all(PipelineSpec spec, Storage storage) {
    PipelineState state = PipelineState.read(spec, storage);

    return state.tables().stream()
        .map(
            entry -> {
              Long version =
                  state
                      .cutOf(entry)
                      .map(cut -> cut.versions().get(entry.destination().folder()))
                      .orElse(null);
              return new LakeTable(
                  entry.destination(),
                  version == null ? OptionalLong.empty() : OptionalLong.of(version),
                  entry.settling());
            })
        .toList();
  }
}
