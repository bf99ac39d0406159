package io.tailrace.engine.staging;

import io.tailrace.core.apply.Merge;
import io.tailrace.core.rows.Key;
import io.tailrace.core.spi.DataFile;
import io.tailrace.engine.job.AffectedRows;
import io.tailrace.engine.job.Differences;
import io.tailrace.engine.job.MergePasses;
import io.tailrace.engine.job.MergeProgress;
import io.tailrace.engine.job.NewFiles;
import io.tailrace.engine.task.ReadAffectedRowsTask;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link MergeProgress} inside a {@link StoredJob}. */
record StoredMerge(
    long baseVersion,
    Map<String, String> properties,
    List<Group> groups,
    List<StoredRun> lifted,
    List<File> removed,
    List<Hidden> hidden,
    Passes ofLifted,
    Passes ofSnapshot,
    Passes ofChanges,
    List<Key> fileEnds,
    @Nullable List<Piece> pieces,
    boolean staged,
    List<File> written,
    List<File> changeFiles,
    Counts counts,
    long copiedRows,
    @Nullable Compared differences) {

  record Compared(
      @Nullable List<StoredRun.Keys> pending, List<StoredRun> runs, List<File> unreadable) {
    static Compared of(Differences found) {
      return new Compared(
          found.pending().map(ranges -> map(ranges, StoredRun.Keys::of)).orElse(null),
          StoredRun.of(found.runs()),
          map(found.unreadable(), File::of));
    }

    Differences load() {
      return new Differences(
          Optional.ofNullable(pending).map(ranges -> map(ranges, StoredRun.Keys::load)),
          StoredRun.load(runs),
          map(unreadable, File::load));
    }
  }

  record Group(List<File> files, StoredRun.Keys keys, boolean whole) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Hidden(File file, byte[] rows) {}

  record Piece(StoredRun.Keys keys, int fromRun, int toRun) {}

  record Counts(long upserted, long deleted) {}

  record Deletions(
      String storageType,
      String pathOrInlineDv,
      @Nullable Integer offset,
      int sizeInBytes,
      long cardinality) {}

  record File(
      String uri,
      long sizeBytes,
      long modifiedMillis,
      long rowCount,
      @Nullable String statistics,
      Map<String, String> tags,
      @Nullable Deletions deletionVector) {

    static File of(DataFile file) {
      DataFile.DeletionVector v = file.deletionVector();
      return new File(
          file.uri(),
          file.sizeBytes(),
          file.modifiedMillis(),
          file.rowCount(),
          file.statistics(),
          new TreeMap<>(file.tags()),
          v == null
              ? null
              : new Deletions(
                  v.storageType(),
                  v.pathOrInlineDv(),
                  v.offset(),
                  v.sizeInBytes(),
                  v.cardinality()));
    }

    DataFile load() {
      Deletions v = deletionVector;
      return new DataFile(
          uri,
          sizeBytes,
          modifiedMillis,
          rowCount,
          statistics,
          tags,
          v == null
              ? null
              : new DataFile.DeletionVector(
                  v.storageType(),
                  v.pathOrInlineDv(),
                  v.offset(),
                  v.sizeInBytes(),
                  v.cardinality()));
    }
  }

  record Pass(List<StoredRun> inputs, List<StoredRun.Keys> pending, List<StoredRun> merged) {}

  record Passes(List<Pass> groups, boolean done) {
    static Passes of(MergePasses passes) {
      return new Passes(
          map(
              passes.groups(),
              g ->
                  new Pass(
                      StoredRun.of(g.inputs()),
                      map(g.pending(), StoredRun.Keys::of),
                      StoredRun.of(g.merged()))),
          passes.done());
    }

    MergePasses load() {
      return new MergePasses(
          map(
              groups,
              g ->
                  new MergePasses.Group(
                      StoredRun.load(g.inputs()),
                      map(g.pending(), StoredRun.Keys::load),
                      StoredRun.load(g.merged()))),
          done);
    }
  }

  static StoredMerge of(MergeProgress merge) {
    AffectedRows stored = merge.stored();
    NewFiles files =
        merge
            .files()
            .orElse(new NewFiles(List.of(), false, List.of(), List.of(), Merge.Counts.NONE));
    return new StoredMerge(
        merge.baseVersion(),
        merge.properties(),
        map(
            stored.pending(),
            g -> new Group(map(g.files(), File::of), StoredRun.Keys.of(g.keys()), g.whole())),
        StoredRun.of(stored.runs()),
        map(stored.removed(), File::of),
        map(stored.deleted(), part -> new Hidden(File.of(part.file()), part.rows())),
        Passes.of(merge.ofStored()),
        Passes.of(merge.ofSnapshot()),
        Passes.of(merge.ofChanges()),
        stored.fileEnds(),
        merge.files().isEmpty()
            ? null
            : map(
                files.pending(),
                p -> new Piece(StoredRun.Keys.of(p.keys()), p.fromRun(), p.toRun())),
        files.staged(),
        map(files.written(), File::of),
        map(files.changeFiles(), File::of),
        new Counts(files.counts().upserted(), files.counts().deleted()),
        stored.copiedRows(),
        merge.differences().map(Compared::of).orElse(null));
  }

  MergeProgress load() {
    return new MergeProgress(
        baseVersion,
        properties,
        ofChanges.load(),
        ofSnapshot.load(),
        new AffectedRows(
            map(
                groups,
                g ->
                    new AffectedRows.Group(map(g.files(), File::load), g.keys().load(), g.whole())),
            StoredRun.load(lifted),
            map(removed, File::load),
            map(
                hidden,
                part -> new ReadAffectedRowsTask.DeletedRows(part.file().load(), part.rows())),
            fileEnds,
            copiedRows),
        ofLifted.load(),
        Optional.ofNullable(differences).map(Compared::load),
        Optional.ofNullable(pieces)
            .map(
                pending ->
                    new NewFiles(
                        map(
                            pending,
                            p -> new NewFiles.Piece(p.keys().load(), p.fromRun(), p.toRun())),
                        staged,
                        map(written, File::load),
                        map(changeFiles, File::load),
                        new Merge.Counts(counts.upserted(), counts.deleted()))));
  }

  private static <A, B> List<B> map(List<A> list, Function<A, B> change) {
    return list.stream().map(change).toList();
  }
}
