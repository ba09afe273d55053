package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.common.wire.Result;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import java.util.regex.Pattern;

final class VerifySMSSandboxPhoneNumber implements Action {
    private static final Pattern PASSWORD = Pattern.compile("^[0-9]{5,8}$");

    @Override
    public Future<Result> handle(Call call) {
        PhoneNumber number = SmsCalls.sandboxNumber(call);
        String password =
                SmsCalls.matching("oneTimePassword", Sns.required(call.params(), "OneTimePassword"), PASSWORD);
        return SmsCalls.ask(call, sms -> sms.verify(number, password)).map(right -> {
            if (!right) {
                throw ErrorCode.VERIFICATION_FAILED.with("The one-time password is wrong");
            }
            return Result.EMPTY;
        });
    }
}
