/**
 * Calls into Scala and Catalyst, what is known about Spark's sources, functions and releases, and
 * the guard that keeps a failure of ours from failing a query.
 *
 * <p>May use: {@code dev.hotkeys.internal.format}, {@code dev.hotkeys.schema}.
 */
package dev.hotkeys.internal.spark;
