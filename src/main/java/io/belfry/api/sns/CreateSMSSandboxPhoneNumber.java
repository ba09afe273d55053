package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.common.crypto.Primitives;
import io.belfry.common.wire.Result;
import io.belfry.model.Protocol;
import io.vertx.core.Future;

/** The one-time password is delivered like any other SMS. */
final class CreateSMSSandboxPhoneNumber implements Action {
    @Override
    public Future<Result> handle(Call call) {
        Sns.requireProvider(call, Protocol.SMS, call.caller().account());
        call.backend().disk().room().requireRoom();
        PhoneNumber number = SmsCalls.sandboxNumber(call);
        String password = Integer.toString(Primitives.RANDOM.nextInt(100_000, 1_000_000));
        String text = VerificationTexts.of(call.params().text("LanguageCode"), password);
        return SmsCalls.tell(call, sms -> sms.addToSandbox(number, password, text));
    }
}
