package dev.hotkeys.benchmarks.table;

import static dev.hotkeys.benchmarks.table.Versions.PLAN;

import dev.hotkeys.internal.format.TableLayout;
import dev.hotkeys.internal.lookup.PlanTable;
import dev.hotkeys.publish.LockSetting;
import dev.hotkeys.publish.Publisher;
import dev.hotkeys.schema.PlanVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;

/** A table in a local folder, with ways to look at its files. */
public record LocalTable(Path root) {
  private static final Configuration HADOOP = new Configuration();

  public PlanTable reader() {
    return PlanTable.open(HADOOP, root.toString());
  }

  public Publisher publisher() {
    return Publisher.open(reader(), LockSetting.AUTO);
  }

  public PlanVersion publish(PlanVersion version) {
    Publisher publisher = publisher();
    return publisher.publish(version);
  }

  public PlanVersion publish(LocalDate date, int keys) {
    return publish(Versions.version(date, keys));
  }

  /** Publishes one version for each of the days up to {@link Versions#DAY}; newest first. */
  public List<PlanVersion> fill(int days, int keys) {
    List<PlanVersion> published = new ArrayList<>();
    Publisher publisher = publisher();
    for (int age = days - 1; age >= 0; age--) {
      published.add(0, publisher.publish(Versions.version(Versions.DAY.minusDays(age), keys)));
    }
    return published;
  }

  /** What each run of the planner does first. */
  public void repair() {
    Publisher publisher = publisher();
    publisher.repair(PLAN);
  }

  /** Replaces whatever is at {@code target}. */
  public LocalTable copyTo(Path target) throws IOException {
    FileUtils.deleteDirectory(target.toFile());
    if (Files.exists(root)) {
      FileUtils.copyDirectory(root.toFile(), target.toFile());
    }
    return new LocalTable(target);
  }

  /** Every version that readers see, read whole, newest first. */
  public List<PlanVersion> readAll() {
    PlanTable reader = reader();
    return reader.versions(PLAN).map(reader::read).toList();
  }

  public Path manifest(PlanVersion version) {
    return root.resolve(TableLayout.manifest(version.id()));
  }

  public Path dataFile(PlanVersion version) throws IOException {
    return files("_" + version.version() + ".parquet").get(0);
  }

  public List<Path> files(String ending) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(file -> file.toString().endsWith(ending)).sorted().toList();
    }
  }
}
