package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.mobile.SandboxNumber;
import io.belfry.common.wire.Result;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;

final class ListSMSSandboxPhoneNumbers implements Action {

    @Override
    public Future<Result> handle(Call call) {
        int pageSize = SmsCalls.maxResults(call, Sns.PAGE_SIZE, ErrorCode.VALIDATION_ERROR);
        Cursor cursor = Cursor.read(call, "NextToken", "sandbox/", pageSize);
        return SmsCalls.ask(call, sms -> {
            Page<SandboxNumber> page =
                    cursor.page(sms::sandbox, entry -> entry.number().e164());
            return out -> {
                out.structs(SmsCalls.PHONE_NUMBERS, page.items(), (row, entry) -> {
                    row.text("PhoneNumber", entry.number().e164());
                    row.text("Status", entry.verified() ? "Verified" : "Pending");
                });
                out.text("NextToken", page.nextToken());
            };
        });
    }
}
