/**
 * The {@code belfry} command, with one class for each subcommand. Those that call a running server use {@code client}.
 */
package io.belfry.cli;
