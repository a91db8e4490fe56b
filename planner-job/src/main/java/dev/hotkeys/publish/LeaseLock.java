package dev.hotkeys.publish;

import java.io.IOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.client.HdfsDataOutputStream;
import org.apache.hadoop.io.IOUtils;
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
  Optional<Hold> tryNow() throws IOException {
    try {
      return Optional.of(
          new Lease(files.exists(file) ? files.append(file) : files.create(file, false)));
    } catch (FileAlreadyExistsException createdMeanwhile) {
      return Optional.empty();
    } catch (RemoteException e) {
      if (TAKEN.contains(e.getClassName())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private record Lease(FSDataOutputStream file) implements Hold {
    /** The name node takes a file's length only from the holder of its lease. */
    @Override
    public void check() throws IOException {
      if (file instanceof HdfsDataOutputStream hdfs) {
        hdfs.hsync(EnumSet.of(HdfsDataOutputStream.SyncFlag.UPDATE_LENGTH));
      }
    }

    /**
     * A lease that cannot be given back has run out or soon will, which undoes no finished work.
     */
    @Override
    public void close() {
      IOUtils.closeStream(file);
    }
  }
}
