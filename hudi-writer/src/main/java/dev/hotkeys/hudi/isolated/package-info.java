/**
 * The only code that calls Hudi. Our own class loader loads it.
 *
 * <p>May use: {@code dev.hotkeys.hudi}.
 */
package dev.hotkeys.hudi.isolated;
