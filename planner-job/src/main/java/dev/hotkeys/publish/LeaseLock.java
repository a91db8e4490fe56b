package dev.hotkeys.publish;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.ipc.RemoteException;

/**
 * The lease that HDFS gives to the one writer of a file. The holder's client renews it; a minute
 * after the holder dies, the next append takes it over.
 */
final class LeaseLock extends PolledLock {
  private static final Set<String> TAKEN =
      Set.of(
          "org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException",
          "org.apache.hadoop.hdfs.protocol.RecoveryInProgressException");

  private final FileSystem files;
  private final Path file;

  LeaseLock(FileSystem files, Path file) {
    super(250);
    this.files = files;
    this.file = file;
  }

  @Override
  Optional<Closeable> tryNow() throws IOException {
    try {
      return Optional.of(files.exists(file) ? files.append(file) : files.create(file, false));
    } catch (FileAlreadyExistsException createdMeanwhile) {
      return Optional.empty();
    } catch (RemoteException e) {
      if (TAKEN.contains(e.getClassName())) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
