package io.tailrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tailrace.api.Pipeline;
import io.tailrace.api.PipelineEvent;
import io.tailrace.api.PipelineException;
import io.tailrace.api.Update;
import io.tailrace.api.UpdateResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaApiTest {
  private TestShop shop;

  @BeforeEach
  void start(@TempDir Path folder) {
    shop = new TestShop(folder);
  }

  @AfterEach
  void stop() {
    shop.close();
  }

  @Test
  void runsAnUpdateAndTellsOfItsEvents() throws IOException {
    Pipeline pipeline = Pipeline.load(shop.pipeline(TestShop.QUICK));
    List<PipelineEvent> events = new ArrayList<>();
    Update update = pipeline.newUpdate().onEvent(events::add);

    UpdateResult result = update.run();

    assertThat(result.completed()).isTrue();
    assertThat(result.reason()).isEqualTo("lag-converged");
    assertThat(result.error()).isEmpty();
    assertThat(result.tables())
        .extracting(UpdateResult.Table::destination, UpdateResult.Table::rows)
        .containsExactly(tuple("dbo.orders", 3L));
    assertThat(events)
        .extracting(PipelineEvent::message)
        .contains("Direct Cdc Extraction has COMPLETED (reason=lag-converged)");
    assertThatThrownBy(update::run).isInstanceOf(IllegalStateException.class);
    assertThat(pipeline.newUpdate().run().rows()).isZero();
    assertThat(pipeline.newUpdate().fullRefresh(List.of("dbo.orders")).run().rows()).isEqualTo(3);
  }

  @Test
  void stopsWhenCancelledOrCapped() throws IOException {
    Pipeline.load(shop.pipeline(TestShop.QUICK)).newUpdate().run();
    Pipeline endless = Pipeline.load(shop.pipeline(TestShop.ENDLESS));
    Update update = endless.newUpdate();

    assertThat(update.onEvent(event -> update.cancel()).run().reason()).isEqualTo("canceled");
    assertThat(endless.newUpdate().maxRuntime(Duration.ofSeconds(2)).run().reason())
        .isEqualTo("max-runtime-cap-hit");
  }

  @Test
  void throwsAListenersFailureAndFreesTheLock() throws IOException {
    RuntimeException failure = new IllegalStateException("from the listener");
    Update update =
        Pipeline.load(shop.pipeline(TestShop.ENDLESS))
            .newUpdate()
            .onEvent(
                event -> {
                  throw failure;
                });

    assertThatThrownBy(update::run).isSameAs(failure);
    assertThat(Pipeline.load(shop.pipeline(TestShop.QUICK)).newUpdate().run().caughtUp()).isTrue();
  }

  @Test
  void givesFailuresACode() throws IOException {
    Path missingTable = shop.pipeline(TestShop.QUICK, "[{table: {source_table: dbo.nope}}]");

    assertThatThrownBy(() -> Pipeline.load(Path.of("missing.yaml")))
        .isInstanceOfSatisfying(
            PipelineException.class, e -> assertThat(e.code()).isEqualTo("INVALID_PIPELINE"));
    assertThat(Pipeline.load(missingTable).newUpdate().run().error().map(PipelineException::code))
        .contains("TABLE_NOT_FOUND");
  }
}
