package dev.hotkeys.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.PlanTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.statistics.IOStatisticsSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Hadoop's S3A against S3Proxy on loopback, with static credentials and no other source of them.
 */
@Tag("slow")
class S3IT {
  private static final String ACCESS_KEY = "test-access";
  private static final String SECRET_KEY = "test-secret";

  private static Process server;
  private static int port;

  @BeforeAll
  static void startServer(@TempDir Path folder) throws Exception {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    try (ServerSocket free = new ServerSocket(0, 1, loopback)) {
      port = free.getLocalPort();
    }
    Path settings =
        Files.write(
            folder.resolve("s3proxy.conf"),
            List.of(
                "s3proxy.endpoint=http://127.0.0.1:" + port,
                "s3proxy.authorization=aws-v2-or-v4",
                "s3proxy.identity=" + ACCESS_KEY,
                "s3proxy.credential=" + SECRET_KEY,
                "s3proxy.ignore-unknown-headers=true",
                "jclouds.provider=transient",
                "jclouds.identity=unused",
                "jclouds.credential=unused"));
    Path log = folder.resolve("s3proxy.log");
    server =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Path.of(System.getProperty("test.jars"), "s3", "s3proxy.jar").toString(),
                "--properties",
                settings.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    while (!Files.readString(log).contains("Started Server")) {
      assertThat(server.isAlive()).as(Files.readString(log)).isTrue();
      Thread.sleep(100);
    }
    createBucket();
  }

  @AfterAll
  static void stopServer() {
    server.destroyForcibly().onExit().join();
  }

  @Test
  void withNoLockSettingItStopsAtOnceAndNamesTheSetting() {
    assertThatThrownBy(() -> Publisher.open(table("unset", SECRET_KEY), LockSetting.AUTO))
        .hasMessageContainingAll("s3a cannot lock", "hotkeys.lock", "single-writer", "zookeeper://")
        .matches(thrown -> ((HotKeysException) thrown).isBadInput());
  }

  @Test
  void everythingWorksWithoutARename() throws IOException {
    PlanTable table = table("table", SECRET_KEY);
    Lifecycle.check(table, LockSetting.SINGLE_WRITER);

    var requests = IOStatisticsSupport.retrieveIOStatistics(table.files()).counters();
    assertThat(requests.get("op_create")).isGreaterThan(31 * 5);
    assertThat(requests.get("op_rename")).isZero();
  }

  @Test
  void aWrongSecretStopsTheRunBeforeAnyScanAndIsNotShown() {
    PlanTable table = table("denied", "wrong-secret");

    assertThatThrownBy(() -> Publisher.open(table, LockSetting.SINGLE_WRITER))
        .hasMessageContaining("Cannot open the table at s3a://plans/denied")
        .hasMessageNotContaining("wrong-secret");
  }

  private static PlanTable table(String name, String secret) {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.s3a.endpoint", "http://127.0.0.1:" + port);
    hadoop.set("fs.s3a.endpoint.region", "us-east-1");
    hadoop.set("fs.s3a.path.style.access", "true");
    hadoop.set(
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
    hadoop.set("fs.s3a.access.key", ACCESS_KEY);
    hadoop.set("fs.s3a.secret.key", secret);
    hadoop.set("fs.s3a.fast.upload.buffer", "array");
    hadoop.setInt("fs.s3a.attempts.maximum", 1);
    hadoop.setInt("fs.s3a.retry.limit", 1);
    // The cache would return the file system that has the right secret.
    hadoop.setBoolean("fs.s3a.impl.disable.cache", !secret.equals(SECRET_KEY));
    return PlanTable.open(hadoop, "s3a://plans/" + name);
  }

  /** S3A cannot make a bucket. This is the one request, signed in S3's older, shorter way. */
  private static void createBucket() throws Exception {
    String date =
        DateTimeFormatter.RFC_1123_DATE_TIME.format(Instant.now().atOffset(ZoneOffset.UTC));
    Mac mac = Mac.getInstance("HmacSHA1");
    mac.init(new SecretKeySpec(SECRET_KEY.getBytes(UTF_8), "HmacSHA1"));
    byte[] signature = mac.doFinal(("PUT\n\n\n" + date + "\n/plans").getBytes(UTF_8));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/plans"))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Date", date)
            .header(
                "Authorization",
                "AWS " + ACCESS_KEY + ":" + Base64.getEncoder().encodeToString(signature))
            .PUT(HttpRequest.BodyPublishers.noBody())
            .build();
    var response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
  }
}
