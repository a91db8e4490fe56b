package dev.hotkeys.publish;

import static dev.hotkeys.publish.Versions.PLAN;

import dev.hotkeys.lookup.PlanTable;
import dev.hotkeys.schema.PlanVersion;
import dev.hotkeys.schema.TableLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** A table in a local folder, with ways to look at its files. */
record TestTable(Path root) {
  private static final Configuration HADOOP = new Configuration();

  PlanTable reader() {
    return PlanTable.open(HADOOP, root.toString());
  }

  Publisher publisher() {
    return Publisher.open(reader(), LockSetting.AUTO);
  }

  PlanVersion publish(PlanVersion version) {
    try (Publisher publisher = publisher()) {
      return publisher.publish(version);
    }
  }

  PlanVersion publish(LocalDate date, int keys) {
    return publish(Versions.version(date, keys));
  }

  /** Every version that readers see, read whole, newest first. */
  List<PlanVersion> readAll() {
    PlanTable reader = reader();
    return reader.versions(PLAN).map(reader::read).toList();
  }

  Path manifest(PlanVersion version) {
    return root.resolve(TableLayout.manifest(version.id()));
  }

  Path dataFile(PlanVersion version) throws IOException {
    return files("_" + version.version() + ".parquet").get(0);
  }

  List<Path> files(String ending) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(file -> file.toString().endsWith(ending)).sorted().toList();
    }
  }
}
