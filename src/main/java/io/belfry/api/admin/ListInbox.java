package io.belfry.api.admin;

import io.belfry.delivery.inbox.InboxItem;
import io.vertx.core.Future;
import java.util.List;

/** Lists the mail, SMS and pushes that a development server kept because it has no provider for them. */
public final class ListInbox implements AdminAction<InboxQuery, ListInbox.Answer> {
    public static final Operation<InboxQuery, Answer> OPERATION =
            new Operation<>("ListInbox", InboxQuery.class, Answer.class);

    /** @param items oldest first */
    public record Answer(List<InboxItem> items) {}

    @Override
    public Operation<InboxQuery, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(InboxQuery query, AdminCall call) {
        return Future.succeededFuture(
                new Answer(InboxQuery.inboxOf(call).list(call.caller().account(), query::matches)));
    }
}
