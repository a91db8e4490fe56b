package dev.hotkeys.hudi.isolated;

import dev.hotkeys.hudi.HudiTable.Definition;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.model.HoodieTableType;
import org.apache.hudi.common.model.HoodieTimelineTimeZone;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.config.HoodieWriteConfig;

/** Every Hudi setting in which we differ from its defaults. */
final class HudiSettings {
  /** The newest that Hudi 0.15 reads. */
  private static final HoodieTableVersion TABLE_VERSION = HoodieTableVersion.SIX;

  private static final Map<String, String> WRITE =
      Map.ofEntries(
          Map.entry("hoodie.write.auto.upgrade", "false"),
          // No port, no thread and no second table.
          Map.entry("hoodie.embed.timeline.server", "false"),
          Map.entry("hoodie.write.markers.type", "DIRECT"),
          Map.entry("hoodie.metadata.enable", "false"),
          // Rows are never looked up, and a Bloom filter would be a hundred times their size.
          Map.entry("hoodie.index.type", "SIMPLE"),
          Map.entry("hoodie.parquet.bloom.filter.enabled", "false"),
          // FORMAT.md promises readers this encoding.
          Map.entry("hoodie.parquet.dictionary.enabled", "false"),
          Map.entry("hoodie.parquet.compression.codec", "gzip"),
          // No file is ever merged, so a write need not read the last commit to compare schemas.
          Map.entry("hoodie.datasource.write.schema.allow.auto.evolution.column.drop", "true"),
          // One insert is one file, whatever its size.
          Map.entry("hoodie.parquet.max.file.size", String.valueOf(1L << 40)),
          // The caller holds the lock, so an unfinished write is that of a writer that died.
          Map.entry("hoodie.write.concurrency.mode", "SINGLE_WRITER"),
          Map.entry("hoodie.clean.failed.writes.policy", "EAGER"),
          // Run apart from the commit, so that their failure is not taken for the commit's.
          Map.entry("hoodie.clean.automatic", "false"),
          Map.entry("hoodie.archive.automatic", "false"),
          // A file group has one file, so this policy deletes replaced groups and nothing else.
          Map.entry("hoodie.clean.policy", "KEEP_LATEST_FILE_VERSIONS"),
          Map.entry("hoodie.clean.fileversions.retained", "1"));

  private HudiSettings() {}

  static HoodieTableMetaClient.TableBuilder table(Definition definition) {
    return HoodieTableMetaClient.newTableBuilder()
        .setTableType(HoodieTableType.COPY_ON_WRITE)
        .setTableVersion(TABLE_VERSION)
        .setTableName(definition.name())
        .setTableCreateSchema(definition.avroSchema())
        .setRecordKeyFields(String.join(",", definition.recordKey()))
        .setPartitionFields(String.join(",", definition.partitionColumns()))
        .setKeyGeneratorClassProp("org.apache.hudi.keygen.ComplexKeyGenerator")
        .setHiveStylePartitioningEnable(true)
        .setCommitTimezone(HoodieTimelineTimeZone.UTC);
  }

  static HoodieWriteConfig write(Definition definition) {
    Properties properties = new Properties();
    properties.putAll(WRITE);
    return HoodieWriteConfig.newBuilder()
        .withEngineType(EngineType.JAVA)
        .withPath(definition.location())
        .forTable(definition.name())
        .withSchema(definition.avroSchema())
        .withWriteTableVersion(TABLE_VERSION.versionCode())
        .withProperties(properties)
        .build();
  }

  /** Clears what the job's own reads and writes have left in our copy of Hadoop's settings. */
  static void isolate(Configuration hadoop, Definition definition) {
    hadoop.getValByRegex("^(hoodie|parquet)\\.").keySet().forEach(hadoop::unset);
    // Hadoop's cache would hand our Hudi's wrapper to the cluster's Hudi, or theirs to ours.
    String scheme = new Path(definition.location()).toUri().getScheme();
    hadoop.setBoolean("fs.hoodie-" + scheme + ".impl.disable.cache", true);
  }
}
