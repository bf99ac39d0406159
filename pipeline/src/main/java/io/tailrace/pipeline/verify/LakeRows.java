package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Merge;
import io.tailrace.core.model.ScdType;
import java.util.List;

/** The lake's side of a comparison, copied to scratch in key order. */
interface LakeRows {
  /** Fresh inputs: stored rows, and perhaps the changes that lead from them to the position. */
  List<Merge.Input> inputs();

  static LakeRows read(VerifyTarget subject, Scratch scratch, String folder) {
    return subject.mode() == ScdType.APPEND_ONLY
        ? new LoggedRows(subject, scratch, folder)
        : new CurrentRows(subject, scratch, folder);
  }
}
