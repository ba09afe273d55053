package io.belfry.broker.state;

/**
 * Marks a class outside the broker's packages that runs on a shard's thread and is the only reader and writer of its
 * kinds of record. No other class out there may use a transaction, and a test holds that.
 */
public interface StateMachine {}
