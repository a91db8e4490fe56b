package dev.hotkeys.schema;

/** An amount of work, in each of the three ways that a key is weighed. */
public record Load(long rows, long bytes, long cost) {}
