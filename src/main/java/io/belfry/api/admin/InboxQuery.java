package io.belfry.api.admin;

import io.belfry.delivery.inbox.DevInbox;
import io.belfry.delivery.inbox.InboxItem;
import io.belfry.model.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * Selects items of the caller's inbox. An absent field matches every item.
 *
 * @param after selects only the items with a higher number
 */
public record InboxQuery(
        InboxItem.@Nullable Channel channel,
        @Nullable String to,
        @Nullable Long after) {
    public static final InboxQuery ALL = new InboxQuery(null, null, null);

    boolean matches(InboxItem item) {
        return (channel == null || channel == item.channel())
                && (to == null || to.equalsIgnoreCase(item.to()))
                && (after == null || item.number() > after);
    }

    static DevInbox inboxOf(AdminCall call) {
        DevInbox inbox = call.backend().inbox();
        if (inbox == null) {
            throw ErrorCode.INVALID_STATE.with(
                    "Only a server that runs with --dev has an inbox. Here, 'belfry undelivered' lists what had no provider.");
        }
        return inbox;
    }
}
