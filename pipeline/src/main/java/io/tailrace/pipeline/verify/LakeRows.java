package io.tailrace.pipeline.verify;

import io.tailrace.core.apply.Merge;
import io.tailrace.core.model.ScdType;
import java.util.List;

/** The lake's side of a comparison, copied to scratch in key order. */
interface LakeRows {
  /** Fresh inputs: stored rows, and perhaps the changes that lead from them to the position. */
  List<Merge.Input> inputs();

  static LakeRows read(VerifyTarget subject, Workbench bench, String folder) {
    return subject.mode() == ScdType.APPEND_ONLY
        ? new LoggedRows(subject, bench, folder)
        : new CurrentRows(subject, bench, folder);
  }
}
