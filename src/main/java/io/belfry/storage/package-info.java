/**
 * How records reach the disk: the ordered key-value {@link io.belfry.storage.Store}, its journal and RocksDB, the
 * encoding of records, and the data folder. {@link io.belfry.storage.Kind} lists every kind of stored record.
 */
package io.belfry.storage;
