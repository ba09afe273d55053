package io.belfry.api.admin;

import io.vertx.core.Future;

public final class ClearInbox implements AdminAction<InboxQuery, ClearInbox.Answer> {
    public static final Operation<InboxQuery, Answer> OPERATION =
            new Operation<>("ClearInbox", InboxQuery.class, Answer.class);

    public record Answer(int cleared) {}

    @Override
    public Operation<InboxQuery, Answer> operation() {
        return OPERATION;
    }

    @Override
    public Future<Answer> handle(InboxQuery query, AdminCall call) {
        return Future.succeededFuture(
                new Answer(InboxQuery.inboxOf(call).clear(call.caller().account(), query::matches)));
    }
}
