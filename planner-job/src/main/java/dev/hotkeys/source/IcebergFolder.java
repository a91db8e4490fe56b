package dev.hotkeys.source;

import dev.hotkeys.config.Setting;
import java.io.IOException;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;

/** Recognizes the folder of an Iceberg table, and prepares Spark to read it by its path. */
record IcebergFolder(SourceFiles files, Path folder) {
  private static final String METADATA = "(\\.gz)?\\.metadata\\.json(\\.gz)?";
  private static final Pattern HADOOP_TABLE = Pattern.compile("v\\d+" + METADATA);
  private static final Pattern CATALOG_TABLE =
      Pattern.compile("\\d+-[\\p{XDigit}-]{36}" + METADATA);

  /** The catalog through which Iceberg loads any path. */
  private static final String PATH_CATALOG = "spark.sql.catalog.default_iceberg";

  boolean isTable() throws IOException {
    return hasMetadata(HADOOP_TABLE) || hasMetadata(CATALOG_TABLE);
  }

  void prepare(SparkSession spark, Setting path) throws IOException {
    // The newest metadata file may be that of a commit that failed.
    if (!hasMetadata(HADOOP_TABLE) && hasMetadata(CATALOG_TABLE)) {
      throw path.refuse(
          "only its catalog knows the current snapshot of the Iceberg table " + folder,
          "Configure that catalog in Spark, and name it with table = \"catalog.database.name\"");
    }
    // Left unset, that catalog is a Hive metastore, which needs Hive's jars even for a path.
    RuntimeConfig conf = spark.conf();
    if (conf.getOption(PATH_CATALOG).isEmpty()
        && !conf.get("spark.sql.catalogImplementation").equals("hive")) {
      conf.set(PATH_CATALOG + ".type", "hadoop");
      conf.set(PATH_CATALOG + ".warehouse", folder.toString());
      conf.set(PATH_CATALOG + ".cache-enabled", false);
      conf.set(PATH_CATALOG, "org.apache.iceberg.spark.SparkCatalog");
    }
  }

  private boolean hasMetadata(Pattern name) throws IOException {
    return files.hasFolder(folder, "metadata") && files.hasFile(new Path(folder, "metadata"), name);
  }
}
