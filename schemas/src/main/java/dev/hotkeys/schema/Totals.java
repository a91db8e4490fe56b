package dev.hotkeys.schema;

/**
 * Sums over the whole input. A row is null if any part of its key is null, and otherwise unknown if
 * any part is a configured unknown value, so no row counts as both.
 *
 * @param totalCost the sum of the declared row costs, before any partner multiplies them
 * @param oversizedRows rows whose key was too long to track; they count in the totals only
 */
public record Totals(
    long totalRows,
    long totalBytes,
    long totalCost,
    long nullRows,
    long nullBytes,
    long unknownRows,
    long unknownBytes,
    long oversizedRows) {}
