package dev.hotkeys.profile;

import dev.hotkeys.catalyst.Call;
import dev.hotkeys.catalyst.Expressions;
import dev.hotkeys.config.PlanSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;

/** A plan's key and weights, bound to the rows of its source and ready to be measured. */
public final class KeyProbe {
  private final KeyLayout layout;
  private final Call call;

  private KeyProbe(KeyLayout layout, Call call) {
    this.layout = layout;
    this.call = call;
  }

  /** Checks the plan's SQL against the columns. It reads no row. */
  public static KeyProbe bind(Dataset<Row> rows, PlanSettings plan) {
    SideColumns columns = new SideColumns(rows, plan.side());
    List<Expression> key = columns.key();
    List<Expression> weights =
        List.of(
            Expressions.literal(1L), columns.bytes(), columns.weight("row-cost", plan.rowCost()));
    KeyLayout layout = new KeyLayout(key.stream().map(Expression::dataType).toList());
    Counter counter =
        new Counter(layout, plan.unknownValues(), plan.trackedKeys(), pins(layout, plan));
    return new KeyProbe(layout, Call.of(counter, layout.fields(weights, key)));
  }

  /** Measures probes that were all bound to {@code rows}, in one pass, under a job's label. */
  public static List<SideProfile> measure(Dataset<Row> rows, List<KeyProbe> probes, String label) {
    List<Tally> tallies = Scan.run(rows, probes.stream().map(probe -> probe.call).toList(), label);
    return IntStream.range(0, probes.size())
        .mapToObj(i -> new SideProfile(probes.get(i).layout, tallies.get(i)))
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
        .map(value -> layout.encode(List.of(value)))
        .filter(key -> key.words().length <= layout.maxWords())
        .toList();
  }
}
