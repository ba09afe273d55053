/**
 * Tools that many packages use: encryption in {@code crypto}, addresses and URLs in {@code net}, AWS's JSON and Query
 * encodings in {@code wire}, counters in {@code meter}, and the rule by which anything finite is shared in {@code share}.
 */
package io.belfry.common;
