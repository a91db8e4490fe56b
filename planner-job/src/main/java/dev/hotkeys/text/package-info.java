/**
 * Formats numbers and tables for people.
 *
 * <p>May use: nothing.
 */
package dev.hotkeys.text;
