package dev.hotkeys.profile;

import dev.hotkeys.config.Setting;
import dev.hotkeys.config.SideSettings;
import dev.hotkeys.internal.spark.Expressions;
import dev.hotkeys.internal.spark.KeyTypes;
import dev.hotkeys.internal.spark.RowWidth;
import dev.hotkeys.internal.spark.Scala;
import dev.hotkeys.internal.spark.SparkVersions;
import dev.hotkeys.source.RowExpressions;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;

/** Turns one side's settings into checked expressions over its rows. */
record SideColumns(Dataset<Row> rows, SideSettings settings) {

  List<Expression> key() {
    return settings.key().stream().map(this::keyPart).toList();
  }

  /**
   * The key, cast to the other side's types. A value that equals none of that type becomes null.
   */
  List<Expression> keyAs(List<DataType> types) {
    return IntStream.range(0, types.size())
        .mapToObj(part -> convert(settings.key().get(part), types.get(part)))
        .toList();
  }

  Expression bytes() {
    return settings
        .payloadBytes()
        .map(sql -> weight("payload-bytes", sql))
        .orElseGet(
            () -> RowWidth.of(Scala.<Attribute>list(rows.queryExecution().analyzed().output())));
  }

  /** A {@code bigint}. A fraction is rounded up, and text that is no number is null. */
  Expression weight(String role, Setting sql) {
    Expression weight = RowExpressions.resolve(rows, role, sql);
    DataType type = weight.dataType();
    if (type instanceof IntegralType) {
      return cast(weight, DataTypes.LongType);
    }
    if (!(type instanceof NumericType || type instanceof StringType)) {
      throw sql.refuse(
          role + " '" + sql.text() + "' has the type " + type.catalogString(),
          "Write an expression that gives a number");
    }
    var rounded =
        rows.select(functions.ceil(SparkVersions.column(cast(weight, DataTypes.DoubleType))));
    return RowExpressions.unaliased((Project) rounded.queryExecution().analyzed());
  }

  private Expression keyPart(Setting sql) {
    Expression part = RowExpressions.resolve(rows, "key", sql);
    if (!KeyTypes.isSupported(part.dataType())) {
      throw sql.refuse(
          "key '" + sql.text() + "' has the type " + part.dataType().catalogString(),
          "Give each part of a composite key on its own, as a string, number, date or the like");
    }
    return part;
  }

  private Expression convert(Setting sql, DataType type) {
    Expression part = keyPart(sql);
    if (part.dataType().equals(type)) {
      return part;
    }
    Expression converted = cast(part, type);
    Expression back = cast(converted, part.dataType());
    if (converted.checkInputDataTypes().isFailure()) {
      throw sql.refuse(
          "the partner's key '%s' has the type %s, which cannot be compared with %s"
              .formatted(sql.text(), part.dataType().catalogString(), type.catalogString()),
          "Cast it as the job does");
    }
    // A cast may round, as from 1.5 to 1, where a join finds no match.
    boolean mayRound =
        !(part.dataType() instanceof StringType || type instanceof StringType)
            && back.checkInputDataTypes().isSuccess();
    return mayRound
        ? new If(new EqualTo(back, part), converted, new Literal(null, type))
        : converted;
  }

  private Expression cast(Expression value, DataType type) {
    String zone = rows.sparkSession().conf().get("spark.sql.session.timeZone");
    return Expressions.tryCast(value, type, zone);
  }
}
