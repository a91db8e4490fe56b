package dev.hotkeys.profile;

import dev.hotkeys.config.PlanSettings;
import dev.hotkeys.internal.spark.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;

/** A plan's key and weights, bound to the rows of its source and ready to be measured. */
public final class KeyProfiler {
  private final KeyLayout layout;
  private final CountRow feed;

  private KeyProfiler(KeyLayout layout, CountRow feed) {
    this.layout = layout;
    this.feed = feed;
  }

  /** Checks the plan's SQL against the columns. It reads no row. */
  public static KeyProfiler bind(Dataset<Row> rows, PlanSettings plan) {
    SideColumns columns = new SideColumns(rows, plan.side());
    List<Expression> key = columns.key();
    List<Expression> weights =
        List.of(
            Expressions.literal(1L), columns.bytes(), columns.weight("row-cost", plan.rowCost()));
    KeyLayout layout = new KeyLayout(key.stream().map(Expression::dataType).toList());
    KeyCounter counter =
        new KeyCounter(layout, plan.unknownValues(), plan.trackedKeys(), pins(layout, plan));
    return new KeyProfiler(layout, CountRow.of(counter, weights, KeyLayout.fields(key)));
  }

  /**
   * Measures probes that were all bound to {@code rows}, in one pass, under a job's label.
   *
   * @param share how much of the input to read, if it can be sampled
   * @param seed picks the sample
   */
  public static List<SideProfile> measure(
      Dataset<Row> rows, List<KeyProfiler> probes, double share, long seed, String label) {
    ProfileScan scan =
        new ProfileScan(rows, probes.stream().map(probe -> probe.feed).toList(), label);
    List<? extends InputWeights> weights = share < 1 ? scan.sample(share, seed) : scan.readAll();
    return IntStream.range(0, probes.size())
        .mapToObj(i -> new SideProfile(probes.get(i).layout, weights.get(i)))
        .toList();
  }

  public List<DataType> keyTypes() {
    return layout.types();
  }

  /** Null and the unknown values. In a composite key they are parts of any number of keys. */
  private static List<StoredKey> pins(KeyLayout layout, PlanSettings plan) {
    if (layout.types().size() > 1) {
      return List.of();
    }
    DataType type = layout.types().get(0);
    List<Literal> values = new ArrayList<>(UnknownValues.as(type, plan.unknownValues()));
    values.add(new Literal(null, type));
    return values.stream()
        .map(KeyLayout::encode)
        .filter(key -> !key.isOversized())
        .map(KeyWriter::stored)
        .toList();
  }
}
