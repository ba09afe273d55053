/**
 * What every other package uses, and that knows nothing of queues or topics: ARNs, messages and errors in {@code model},
 * encryption in {@code crypto}, addresses and URLs in {@code net}, AWS's JSON and Query encodings in {@code wire}, and
 * counters in {@code meter}.
 */
package io.belfry.common;
