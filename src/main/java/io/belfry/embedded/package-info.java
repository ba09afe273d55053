/**
 * A server inside a user's JVM, with a clock that tests can move. Its public names are released API.
 */
package io.belfry.embedded;
