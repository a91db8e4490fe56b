/**
 * Writes the table under its lock: publishes, rolls back, expires and repairs versions.
 *
 * <p>May use: {@code dev.hotkeys.hudi}, {@code dev.hotkeys.internal.format}, {@code
 * dev.hotkeys.internal.lookup}, {@code dev.hotkeys.schema}.
 */
package dev.hotkeys.publish;
