package dev.hotkeys;

import dev.hotkeys.internal.match.HintResolution;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** Turns on the {@code hot_keys} hint and automatic mode, through {@code spark.sql.extensions}. */
public final class HotKeysExtension implements Function1<SparkSessionExtensions, BoxedUnit> {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectResolutionRule(HintResolution::new);
    return BoxedUnit.UNIT;
  }
}
