package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class CheckIfPhoneNumberIsOptedOut implements Action {

    @Override
    public Future<Result> handle(Call call) {
        PhoneNumber number = SmsCalls.number(call);
        return SmsCalls.ask(call, sms -> {
            boolean optedOut = sms.isOptedOut(number);
            return out -> out.flag("isOptedOut", optedOut);
        });
    }
}
