package dev.hotkeys.publish;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** A lock that has no timed wait of its own, and so is polled. */
abstract class PolledLock implements TableLock {
  private final long pauseMillis;

  PolledLock(long pauseMillis) {
    this.pauseMillis = pauseMillis;
  }

  abstract Optional<Hold> tryNow() throws IOException;

  @Override
  public final Optional<Hold> tryAcquire(Duration wait) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Optional<Hold> held = tryNow();
    while (held.isEmpty() && System.nanoTime() - start < wait.toNanos()) {
      Thread.sleep(pauseMillis);
      held = tryNow();
    }
    return held;
  }
}
