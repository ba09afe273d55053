/**
 * Several nodes as one server: each shard's changes in Kafka, which node owns which shard, and the calls between
 * nodes. A single server uses none of it.
 */
package io.belfry.cluster;
