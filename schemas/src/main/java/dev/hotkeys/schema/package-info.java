/**
 * The records of a version, as jobs and the planner see them.
 *
 * <p>May use: nothing.
 */
package dev.hotkeys.schema;
