package dev.hotkeys.publish;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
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

  private final DistributedFileSystem files;
  private final Path file;

  LeaseLock(DistributedFileSystem files, Path file) {
    super(250);
    this.files = files;
    this.file = file;
  }

  @Override
  Optional<Hold> tryNow() throws IOException {
    try {
      if (!files.exists(file)) {
        // Replicated whatever the folder's policy: an erasure-coded file cannot confirm a lease.
        return Optional.of(
            new Lease(files.createFile(file).overwrite(false).recursive().replicate().build()));
      }
      if (files.getFileStatus(file).isErasureCoded()) {
        // It is deleted under its lease, so that no holder loses it. The next try replaces it.
        Lease lease = new Lease(files.appendFile(file).newBlock().build());
        try (lease) {
          files.delete(file, false);
        }
        return Optional.empty();
      }
      return Optional.of(new Lease(files.append(file)));
    } catch (FileAlreadyExistsException | FileNotFoundException changedMeanwhile) {
      return Optional.empty();
    } catch (RemoteException e) {
      if (TAKEN.contains(e.getClassName())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private record Lease(FSDataOutputStream file) implements Hold {
    /** Fails without the lease, because the name node lets only its holder update the length. */
    @Override
    public void check() throws IOException {
      if (file instanceof HdfsDataOutputStream hdfs) {
        hdfs.hsync(EnumSet.of(HdfsDataOutputStream.SyncFlag.UPDATE_LENGTH));
      }
    }

    /** Ignores a failure to close: the lease then expires, and finished work is not affected. */
    @Override
    public void close() {
      IOUtils.closeStream(file);
    }
  }
}
