/**
 * Renders a self-contained HTML page with charts.
 *
 * <p>May use: {@code dev.hotkeys.internal.format}.
 */
package dev.hotkeys.page;
