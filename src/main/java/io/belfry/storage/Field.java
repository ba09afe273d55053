package io.belfry.storage;

import io.belfry.common.model.Versioned;

/**
 * Every field that a stored structure has gained since it was first released. See {@link RecordWriter#added}. A tag
 * never changes, and is never given to another field.
 */
public enum Field implements Versioned {
    // Tags 1 to 9: any record.

    /** A deduplication id, sealed, in place of the one that format 1 has in clear. */
    SEALED_DEDUPLICATION_ID(1, 2),
    /** The reason of a failure, sealed, in place of the one that format 1 has in clear. */
    SEALED_REASON(2, 2),

    // Tags 10 to 29: topics and subscriptions.

    /** The address that a subscription was made from, and whether the call used TLS. */
    SUBSCRIBER_CONNECTION(10, 2),
    /** Present if the config file declares the subscription. */
    SUBSCRIPTION_DECLARED(11, 2),
    /** When a subscription was cancelled by its link, in wall time. */
    SUBSCRIPTION_CANCELLED_AT(12, 2),

    // Tags 30 to 49: queues and messages.

    // Tags 50 to 69: deliveries, redrives and move tasks.

    // Tags from 70: all else.

    /** In the default account's root: the access keys that a restore has disabled. */
    DISABLED_ACCESS_KEYS(80, 2),
    ;

    private static final Field[] ALL = values();

    private final int tag;
    private final int since;

    Field(int tag, int since) {
        this.tag = tag;
        this.since = since;
    }

    static Field withTag(long tag) {
        for (Field field : ALL) {
            if (field.tag == tag) {
                return field;
            }
        }
        throw Format.unknown("field " + tag);
    }

    int tag() {
        return tag;
    }

    @Override
    public int since() {
        return since;
    }
}
