package dev.hotkeys.internal.spark;

import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.datasources.v2.orc.OrcScan;
import org.apache.spark.sql.execution.datasources.v2.parquet.ParquetScan;

/** What is known about the scans at the bottom of a plan. */
public final class Leaves {
  private Leaves() {}

  /** The optimized query behind a cached dataset. */
  public static Optional<LogicalPlan> cachedQuery(LogicalPlan leaf) {
    if (!(leaf instanceof InMemoryRelation cached)) {
      return Optional.empty();
    }
    SparkPlan plan =
        cached.cachedPlan() instanceof AdaptiveSparkPlanExec adaptive
            ? adaptive.inputPlan()
            : cached.cachedPlan();
    return Scala.optional(plan.find(node -> node.logicalLink().isDefined()))
        .map(linked -> linked.logicalLink().get());
  }

  /** Whether a task that runs again reads the same rows in the same order. */
  public static boolean keepsOrder(LogicalPlan leaf) {
    return isGenerated(leaf) || (files(leaf).isPresent() && !mergesFiles(leaf));
  }

  /**
   * Whether two scans see the same rows, whichever columns each reads. The files must have been
   * listed already. Text formats do not qualify: which rows count as malformed depends on the
   * columns.
   */
  public static boolean isSnapshot(LogicalPlan leaf) {
    boolean columnar =
        leaf instanceof DataSourceV2ScanRelation scan
            ? scan.scan() instanceof ParquetScan || scan.scan() instanceof OrcScan
            : fileRelation(leaf)
                .map(HadoopFsRelation::fileFormat)
                .filter(
                    format ->
                        format instanceof ParquetFileFormat || format instanceof OrcFileFormat)
                .isPresent();
    return isGenerated(leaf)
        || (columnar
            && files(leaf).filter(PartitioningAwareFileIndex.class::isInstance).isPresent());
  }

  /** Whether the leaf is a database table, whose values can change between two attempts. */
  public static boolean isLiveDatabase(LogicalPlan leaf) {
    Object source = leaf;
    if (leaf instanceof LogicalRelation relation) {
      source = relation.relation();
    } else if (leaf instanceof DataSourceV2ScanRelation scan) {
      source = scan.relation().table();
    }
    return source.getClass().getSimpleName().startsWith("JDBC");
  }

  private static boolean isGenerated(LogicalPlan leaf) {
    return leaf instanceof Range || leaf instanceof LocalRelation;
  }

  /** A format from outside Spark, such as Hudi's, may merge several files in no set order. */
  private static boolean mergesFiles(LogicalPlan leaf) {
    return fileRelation(leaf)
        .filter(
            relation ->
                !relation.fileFormat().getClass().getName().startsWith("org.apache.spark.sql.")
                    || relation.fileFormat().getClass().getSimpleName().contains("Hoodie"))
        .isPresent();
  }

  static Optional<FileIndex> files(LogicalPlan leaf) {
    return leaf instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof FileScan scan
        ? Optional.of(scan.fileIndex())
        : fileRelation(leaf).map(HadoopFsRelation::location);
  }

  private static Optional<HadoopFsRelation> fileRelation(LogicalPlan leaf) {
    return leaf instanceof LogicalRelation logical
            && logical.relation() instanceof HadoopFsRelation relation
        ? Optional.of(relation)
        : Optional.empty();
  }
}
