/**
 * The algebra: replaces an operator by others that give the same rows in even tasks. It builds them
 * from a {@link dev.hotkeys.internal.rewrite.Level}, and holds the portable one.
 *
 * <ul>
 *   <li>The <em>partner</em> is the side of a join across from the skewed one.
 *   <li>A hot key's <em>index</em> is its position in the list of keys that a rewrite spreads.
 *   <li>A <em>split</em> is one of the parts that one side's rows of a hot key are divided into.
 *   <li>A <em>salt</em> is the number under which one left split meets one right split.
 * </ul>
 *
 * <p>May use: {@code dev.hotkeys.internal.lookup}, {@code dev.hotkeys.internal.spark}, {@code
 * dev.hotkeys.schema}.
 */
package dev.hotkeys.internal.rewrite;
