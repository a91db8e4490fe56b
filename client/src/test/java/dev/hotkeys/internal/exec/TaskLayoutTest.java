package dev.hotkeys.internal.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotkeys.internal.exec.TaskLayout.Partition;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class TaskLayoutTest {
  private static final long ANY = Long.MAX_VALUE;

  private final List<Partition> even = Collections.nCopies(201, new Partition(1000, 10, false));

  @Test
  void leavesNoTasksOverForASecondWave() {
    assertThat(TaskLayout.of(even, 201 * 1000 / 64, ANY)).hasSize(67);
    assertThat(TaskLayout.filling(64, even, 0, ANY, ANY)).hasSize(51);
  }

  @Test
  void oneWaveNeverOutranksALimit() {
    assertThat(TaskLayout.filling(64, even, 0, 3999, ANY)).hasSize(67);
    assertThat(TaskLayout.filling(64, even, 0, ANY, 39)).hasSize(67);
    List<Partition> salted = Collections.nCopies(201, new Partition(1000, 10, true));
    assertThat(TaskLayout.filling(64, salted, 0, ANY, ANY)).hasSize(201);
  }
}
