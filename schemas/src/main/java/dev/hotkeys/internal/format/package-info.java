/**
 * The table's format: its paths, manifests, rows and JSON, and the secrets that must stay out of
 * it.
 *
 * <p>May use: {@code dev.hotkeys.schema}.
 */
package dev.hotkeys.internal.format;
