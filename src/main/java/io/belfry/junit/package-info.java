/**
 * The JUnit extension around the embedded server. Its public names are released API.
 */
package io.belfry.junit;
