package dev.hotkeys.schema;

/**
 * Which keys the profile is guaranteed to have found.
 *
 * @param foundAbove every key that reaches any of these loads was found
 * @param complete whether those loads are the thresholds. If not, the input was too large for the
 *     profile's memory, and a key between the two may have been missed.
 */
public record Promise(Load foundAbove, boolean complete) {}
