package io.belfry.broker.state;

/**
 * Marks a class outside the broker's packages that runs on a shard's thread and is the only reader and writer of its
 * kinds of record. {@code ArchitectureTest} checks that no other class outside them uses a transaction.
 */
public interface StateMachine {}
