package dev.hotkeys.publish;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.hotkeys.HotKeysException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryNTimes;

/**
 * Curator's mutex, from the Curator that Spark ships. Each acquisition opens its own ZooKeeper
 * session, and the lock ends with that session.
 */
record ZooKeeperLock(LockSetting.ZooKeeper address) implements TableLock {
  private static final int SESSION_MILLIS = 60_000;
  private static final int CONNECT_MILLIS = 10_000;

  /** Fails unless ZooKeeper answers. */
  static ZooKeeperLock reach(LockSetting.ZooKeeper address) {
    ZooKeeperLock lock = new ZooKeeperLock(address);
    try (CuratorFramework client = lock.newClient()) {
      lock.connect(client);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return lock;
  }

  @Override
  public Optional<Hold> tryAcquire(Duration wait) throws IOException, InterruptedException {
    CuratorFramework client = newClient();
    boolean held = false;
    try {
      connect(client);
      HeldMutex turn = new HeldMutex(client, address.path());
      held = turn.acquire(wait.toMillis(), MILLISECONDS);
      return held ? Optional.of(turn) : Optional.empty();
    } catch (InterruptedException | HotKeysException e) {
      throw e;
    } catch (Exception e) { // All that Curator declares.
      throw new IOException("ZooKeeper refused the lock: " + e.getMessage(), e);
    } finally {
      if (!held) {
        client.close();
      }
    }
  }

  /** Only the thread that acquired it may use it. */
  private static final class HeldMutex extends InterProcessMutex implements Hold {
    private final CuratorFramework client;

    HeldMutex(CuratorFramework client, String path) {
      super(client, path);
      this.client = client;
    }

    /** The lock's node is deleted when its session ends, even if Curator has reconnected since. */
    @Override
    public void check() throws IOException {
      try {
        client.getData().forPath(getLockPath());
      } catch (Exception e) { // All that Curator declares.
        throw new IOException(e);
      }
    }

    @Override
    public void close() {
      client.close();
    }
  }

  private CuratorFramework newClient() {
    return CuratorFrameworkFactory.newClient(
        address.servers(), SESSION_MILLIS, CONNECT_MILLIS, new RetryNTimes(2, 500));
  }

  private void connect(CuratorFramework client) throws InterruptedException {
    client.start();
    if (!client.blockUntilConnected(CONNECT_MILLIS, MILLISECONDS)) {
      throw HotKeysException.failed(
          "ZooKeeper at %s did not answer within %s s"
              .formatted(address.servers(), CONNECT_MILLIS / 1000),
          "Check hotkeys.lock (or --lock), and that the servers are up");
    }
  }
}
