package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.SmsSettings;
import io.belfry.broker.topic.DirectTopic;
import io.belfry.common.wire.Result;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import java.util.Map;

final class SetSMSAttributes implements Action {

    @Override
    public Future<Result> handle(Call call) {
        Map<String, String> attributes = PushCalls.requiredAttributes(call, SmsCalls.ATTRIBUTES);
        if (!attributes.getOrDefault(SmsSettings.SPEND_LIMIT, "").isEmpty()
                && !call.backend().sms().canLimitSpending()) {
            throw ErrorCode.INVALID_PARAMETER.with(
                    "MonthlySpendLimit cannot be enforced until the config file gives sms.price-per-part");
        }
        return SmsCalls.tell(call, sms -> {
            call.links()
                    .requireForAttributes(
                            DirectTopic.forSms(SmsCalls.home(call)),
                            sms.settings().attributes(),
                            attributes);
            sms.configure(attributes);
        });
    }
}
