/**
 * The table's format: its paths, manifests, rows and JSON.
 *
 * <p>May use: {@code dev.hotkeys.schema}.
 */
package dev.hotkeys.internal.format;
