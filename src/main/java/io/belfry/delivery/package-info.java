/**
 * How a topic's message leaves the server. This package renders and signs envelopes, also those that are received from a
 * queue. Every other protocol has a {@link io.belfry.delivery.Sender} in a package of its own. The broker decides when to
 * send; a sender only makes one attempt and reports the outcome.
 */
package io.belfry.delivery;
