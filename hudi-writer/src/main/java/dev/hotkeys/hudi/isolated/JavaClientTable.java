package dev.hotkeys.hudi.isolated;

import static java.lang.Character.isDigit;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.hotkeys.hudi.HudiTable;
import dev.hotkeys.hudi.HudiTable.DataFile;
import dev.hotkeys.hudi.HudiTable.Definition;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hudi.client.WriteStatus;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.model.HoodieAvroIndexedRecord;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.common.util.JsonUtils;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.exception.HoodieException;
import org.apache.hudi.exception.TableNotFoundException;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/** The table, through Hudi's Java client. Only our own class loader can link this class. */
public final class JavaClientTable implements HudiTable {
  private final Configuration hadoop;
  private final Definition definition;
  private final Path metaFolder;
  private final Schema schema;
  private final HoodieJavaEngineContext engine;
  private final HoodieWriteConfig settings;

  public JavaClientTable(Configuration hadoop, Definition definition) {
    HudiSettings.isolate(hadoop, definition);
    this.hadoop = hadoop;
    this.definition = definition;
    this.metaFolder = new Path(definition.location(), HoodieTableMetaClient.METAFOLDER_NAME);
    this.schema = new Schema.Parser().parse(definition.avroSchema());
    this.engine = new HoodieJavaEngineContext(new HadoopStorageConfiguration(hadoop));
    this.settings = HudiSettings.write(definition);
  }

  @Override
  public DataFile insert(String partition, Function<String, List<Map<String, Object>>> rowsAt)
      throws IOException {
    HoodieTableMetaClient table = load();
    try (WriteClient client = client(table)) {
      String instant = client.startCommit(HoodieTimeline.COMMIT_ACTION, table);
      List<HoodieRecord<IndexedRecord>> records = new ArrayList<>();
      for (Map<String, Object> row : rowsAt.apply(instant)) {
        records.add(toRecord(partition, row));
      }
      List<WriteStatus> written = client.bulkInsert(records, instant);
      HoodieWriteStat file = written.get(0).getStat();
      // Hudi counts a row that it cannot write, and goes on.
      if (file.getNumWrites() != records.size() || written.get(0).hasErrors()) {
        throw new IOException(
            "Hudi wrote %s rows of %s".formatted(file.getNumWrites(), records.size()));
      }
      client.commit(instant, written);
      String name = new Path(file.getPath()).getName();
      return new DataFile(partition, name, file.getFileId(), instant, file.getFileSizeInBytes());
    }
  }

  @Override
  public List<DataFile> committedFiles(Collection<String> partitions) throws IOException {
    if (!hasInstants()) {
      return List.of();
    }
    HoodieTableMetaClient table = load();
    HoodieTimeline commits = table.getCommitsTimeline().filterCompletedInstants();
    List<DataFile> files = new ArrayList<>();
    try (var view =
        HoodieTableFileSystemView.fileListingBasedFileSystemView(engine, table, commits)) {
      for (String partition : partitions) {
        for (HoodieBaseFile file : view.getLatestBaseFiles(partition).toList()) {
          files.add(
              new DataFile(
                  partition,
                  file.getFileName(),
                  file.getFileId(),
                  file.getCommitTime(),
                  file.getFileSize()));
        }
      }
    }
    return files;
  }

  @Override
  public void remove(Collection<DataFile> files) throws IOException {
    Map<String, List<String>> groups =
        files.stream()
            .collect(groupingBy(DataFile::partition, mapping(DataFile::fileGroup, toList())));
    String action = HoodieTimeline.REPLACE_COMMIT_ACTION;
    HoodieTableMetaClient table = load();
    try (WriteClient client = client(table)) {
      String instant = client.startCommit(action, table);
      table
          .reloadActiveTimeline()
          .transitionReplaceRequestedToInflight(
              table.createNewInstant(HoodieInstant.State.REQUESTED, action, instant),
              Option.empty());
      client.setOperationType(WriteOperationType.INSERT_OVERWRITE);
      client.commit(instant, List.of(), Option.empty(), action, groups);
      client.clean();
    }
  }

  @Override
  public void tidy() throws IOException {
    HoodieTableMetaClient table = load();
    HoodieTimeline timeline = table.getActiveTimeline();
    String lastClean = lastTime(timeline.getCleanerTimeline().filterCompletedInstants());
    boolean clean = lastTime(timeline.getCompletedReplaceTimeline()).compareTo(lastClean) > 0;
    boolean archive =
        timeline.getCommitsTimeline().countInstants() > settings.getMaxCommitsToKeep();
    if (clean || archive) {
      try (WriteClient client = client(table)) {
        if (clean) {
          client.clean();
        }
        client.archive();
      } catch (HoodieException e) {
        emptyTornCommits(table);
        throw e;
      }
    }
  }

  /**
   * A commit file that a power cut left incomplete would stop archiving for good. An empty one
   * still counts as complete, and Hudi's readers find its file by name.
   */
  private void emptyTornCommits(HoodieTableMetaClient table) throws IOException {
    HoodieTimeline commits = table.getCommitsTimeline().filterCompletedInstants();
    for (HoodieInstant commit : commits.getInstants()) {
      if (commit.getAction().equals(HoodieTimeline.COMMIT_ACTION)) {
        try (InputStream content = commits.getInstantContentStream(commit)) {
          JsonUtils.getObjectMapper().readTree(content);
        } catch (JsonProcessingException | CharConversionException torn) {
          Path file = new Path(metaFolder, table.getInstantFileNameGenerator().getFileName(commit));
          file.getFileSystem(hadoop).create(file, true).close();
        }
      }
    }
  }

  private static String lastTime(HoodieTimeline timeline) {
    return timeline.lastInstant().map(HoodieInstant::requestedTime).orElse("");
  }

  private boolean hasInstants() throws IOException {
    FileSystem files = metaFolder.getFileSystem(hadoop);
    return files.exists(metaFolder)
        && files.listStatus(metaFolder, file -> isDigit(file.getName().charAt(0))).length > 0;
  }

  /**
   * Hudi writes its properties in place, so they count as complete only once a commit has begun.
   */
  private HoodieTableMetaClient load() throws IOException {
    Path properties = new Path(metaFolder, HoodieTableConfig.HOODIE_PROPERTIES_FILE);
    if (!hasInstants() || !metaFolder.getFileSystem(hadoop).exists(properties)) {
      return create();
    }
    try {
      return HoodieTableMetaClient.builder()
          .setConf(engine.getStorageConf())
          .setBasePath(definition.location())
          .build();
    } catch (TableNotFoundException propertiesTorn) {
      return create();
    }
  }

  /** Leaves any commits and files as they are. */
  private HoodieTableMetaClient create() throws IOException {
    return HudiSettings.table(definition).initTable(engine.getStorageConf(), definition.location());
  }

  private WriteClient client(HoodieTableMetaClient table) {
    return new WriteClient(engine, settings, table.getActiveTimeline());
  }

  private HoodieRecord<IndexedRecord> toRecord(String partition, Map<String, Object> row) {
    GenericData.Record columns = new GenericData.Record(schema);
    row.forEach(columns::put);
    String key =
        definition.recordKey().stream()
            .map(column -> column + ":" + row.get(column))
            .collect(joining(","));
    return new HoodieAvroIndexedRecord(new HoodieKey(key, partition), columns);
  }
}
