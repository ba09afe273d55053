package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class DeleteSMSSandboxPhoneNumber implements Action {

    @Override
    public Future<Result> handle(Call call) {
        PhoneNumber number = SmsCalls.sandboxNumber(call);
        return SmsCalls.tell(call, sms -> sms.removeFromSandbox(number));
    }
}
