package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.belfry.model.ErrorCode;
import io.belfry.model.Protocol;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;

/** The numbers that the config file names as senders, for an account that may use them. */
final class ListOriginationNumbers implements Action {
    private static final int MAX_RESULTS = 30;
    private static final ListField CAPABILITIES = ListField.nested("NumberCapabilities");

    @Override
    public Future<Result> handle(Call call) {
        int limit = SmsCalls.maxResults(call, MAX_RESULTS, ErrorCode.VALIDATION_EXCEPTION);
        boolean served = call.backend()
                        .access()
                        .providers()
                        .refusal(Protocol.SMS, call.caller().account())
                == null;
        NavigableSet<String> numbers = served ? call.backend().sms().numbers() : Collections.emptyNavigableSet();
        Page<String> page = Page.of(numbers.tailSet(Sns.pageStart(call, "")).iterator(), limit, number -> number);
        return Future.succeededFuture(out -> {
            out.structs(SmsCalls.PHONE_NUMBERS, page.items(), (member, number) -> {
                member.text("PhoneNumber", number);
                member.text("Status", "Active");
                member.texts(CAPABILITIES, List.of("SMS"));
            });
            out.text("NextToken", page.nextToken());
        });
    }
}
