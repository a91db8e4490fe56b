/**
 * The interface to Hudi, and the class loader that keeps our Hudi apart from a cluster's.
 *
 * <p>May use: nothing.
 */
package dev.hotkeys.hudi;
