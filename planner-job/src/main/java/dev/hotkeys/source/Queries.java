package dev.hotkeys.source;

import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;

/** Tells a query from a command, which Spark runs as soon as it is given one. */
public final class Queries {
  private Queries() {}

  public static void requireQuery(ParserInterface parser, String sql) throws ParseException {
    // Without the brackets, some parsers stop after the FROM of "FROM t INSERT ...".
    parser.parseQuery("(" + sql + "\n)");
  }
}
