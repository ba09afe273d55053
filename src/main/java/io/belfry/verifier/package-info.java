/**
 * One file with which receivers check an envelope's signature. It needs only the JDK, the server does not use it, and
 * its public names are released API.
 */
package io.belfry.verifier;
