package dev.hotkeys.internal.rewrite;

import dev.hotkeys.HotKeysException;
import dev.hotkeys.internal.lookup.SessionSettings;
import dev.hotkeys.internal.spark.Call;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.RowFunction;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.SparkVersions;
import dev.hotkeys.schema.Input.KeyPart;
import dev.hotkeys.schema.PlanVersion;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A salt for the user's own query. We cannot know where they will use it, so it never depends on
 * the order of rows: only on a row's stable columns and its partition.
 */
public final class SaltColumn {
  private static final Logger LOG = LoggerFactory.getLogger(SaltColumn.class);

  private SaltColumn() {}

  public static Column of(Optional<PlanVersion> plan, Dataset<?> input, Column... key) {
    List<Expression> keys = resolve(input, key);
    Column unsalted = functions.lit(0).as("salt");
    if (plan.isEmpty() || !SessionSettings.of(input.sparkSession()).enabled()) {
      return unsalted;
    }
    List<String> planned = plan.get().input().key().stream().map(KeyPart::expression).toList();
    if (planned.size() != key.length) {
      LOG.warn(
          "Not salting {}: the key of plan {} is {}.", List.of(key), plan.get().plan(), planned);
      return unsalted;
    }
    LogicalPlan rows = input.queryExecution().analyzed();
    List<TypedKey> hot = TypedKey.of(plan.get(), keys);
    Expression salt =
        Call.of(
            new Salt(hot.stream().map(TypedKey::salts).toList()),
            List.of(
                new KeySlots(hot).slotOf(keys), StableColumns.hash(rows, new SparkPartitionID())));
    return SparkVersions.column(salt).as("salt");
  }

  private static List<Expression> resolve(Dataset<?> input, Column... key) {
    LogicalPlan rows = input.queryExecution().analyzed();
    LogicalPlan selected = input.select(key).queryExecution().analyzed();
    List<Expression> keys =
        selected instanceof Project project
            ? Scala.<NamedExpression>list(project.projectList()).stream()
                .map(named -> named instanceof Alias alias ? alias.child() : (Expression) named)
                .toList()
            : List.of();
    boolean usable =
        keys.size() == key.length
            && keys.stream()
                .allMatch(
                    part ->
                        KeyTypes.isSupported(part.dataType())
                            && part.references().subsetOf(rows.outputSet()));
    if (!usable) {
      throw HotKeysException.badInput(
          List.of(key) + " is not a key of single values computed from one row",
          "Add the key as a column first, and pass that column");
    }
    return keys;
  }

  /** Takes a slot and a hash. */
  private record Salt(List<Integer> salts) implements RowFunction {
    @Override
    public Object apply(UnsafeRow arguments) {
      int slot = arguments.getInt(0);
      return slot < 0 ? 0 : Math.floorMod(arguments.getInt(1), salts.get(slot));
    }

    @Override
    public DataType resultType() {
      return DataTypes.IntegerType;
    }

    @Override
    public String toString() {
      return "hotkey_salt";
    }
  }
}
