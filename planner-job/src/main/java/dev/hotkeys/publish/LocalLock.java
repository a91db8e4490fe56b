package dev.hotkeys.publish;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The operating system's lock on a file that is never deleted. */
final class LocalLock extends PolledLock {
  /**
   * The files that this JVM has locked. No other thread may even open one: closing any of a
   * process's channels to a file frees the process's lock on it.
   */
  private static final Set<Path> HELD = new HashSet<>();

  private final Path file;

  LocalLock(Path file) {
    super(10);
    this.file = file;
  }

  @Override
  Optional<Hold> tryNow() throws IOException {
    Path folder = Files.createDirectories(Objects.requireNonNull(file.getParent()));
    Path real = folder.toRealPath().resolve(file.getFileName());
    synchronized (HELD) {
      if (HELD.contains(real)) {
        return Optional.empty();
      }
      FileChannel channel = FileChannel.open(real, CREATE, WRITE);
      try {
        if (channel.tryLock() == null) {
          return Optional.empty();
        }
        HELD.add(real);
        return Optional.of(() -> release(real, channel));
      } finally {
        if (!HELD.contains(real)) {
          channel.close();
        }
      }
    }
  }

  private static void release(Path real, FileChannel channel) throws IOException {
    synchronized (HELD) {
      HELD.remove(real);
      channel.close();
    }
  }
}
