/**
 * How a message leaves for a subscriber that is not a queue. This package renders and signs envelopes, and has a
 * {@link io.belfry.delivery.Sender} for each protocol in a package of that protocol's name. The broker decides when to
 * send; a sender only makes one attempt and reports the outcome.
 */
package io.belfry.delivery;
