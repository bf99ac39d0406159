package io.tailrace.pipeline.file;

import io.tailrace.core.model.HashKey;
import io.tailrace.core.model.Privacy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads {@code hash_key} and {@code hash_columns}, and notes at which level a name was listed. */
final class PrivacySettings {
  private PrivacySettings() {}

  /** The settings that stand directly in that section, over the outer ones. */
  static Privacy over(Section section, Privacy outer, boolean ofOneTable) {
    HashKey key =
        section.find("hash_key").map(secret -> new HashKey(secret.text())).orElse(outer.hashKey());
    List<String> hashed =
        section.find("hash_columns").map(Setting::names).orElse(outer.hashColumns());
    if (key == null && !hashed.isEmpty()) {
      throw section
          .require("hash_columns")
          .error(
              "needs a secret.",
              "Add hash_key: ${env:NAME} at the top of the file, with a long random value.");
    }
    List<String> listed =
        Stream.of("exclude_columns", "hash_columns")
            .flatMap(list -> section.find(list).stream())
            .flatMap(list -> list.names().stream())
            .toList();
    Set<String> shared = new HashSet<>(outer.sharedNames());
    listed.forEach(ofOneTable ? shared::remove : shared::add);
    return new Privacy(hashed, key, Set.copyOf(shared));
  }
}
