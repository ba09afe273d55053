package io.belfry.cluster;

import java.util.UUID;

/**
 * A running node.
 *
 * @param id new with each start
 * @param address the host and port that it advertises
 * @param version the newest that its release understands
 */
record Member(UUID id, String address, int version) {}
