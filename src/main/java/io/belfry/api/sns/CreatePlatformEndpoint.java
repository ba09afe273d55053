package io.belfry.api.sns;

import static io.belfry.broker.topic.SnsErrors.invalid;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.broker.mobile.DeviceArn;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;

final class CreatePlatformEndpoint implements Action {

    @Override
    public Future<Result> handle(Call call) {
        ApplicationArn arn = PushCalls.application(call);
        Map<String, String> attributes = new LinkedHashMap<>(call.params().textMap(Sns.ATTRIBUTES));
        String token = Sns.required(call.params(), "Token");
        if (!attributes.computeIfAbsent("Token", absent -> token).equals(token)) {
            throw invalid("Token Reason: It differs from the Token attribute");
        }
        attributes.computeIfAbsent("CustomUserData", call.params()::text);
        return PushCalls.ask(call, arn, mobile -> {
            DeviceArn device = mobile.devices().register(arn, attributes);
            return out -> out.text("EndpointArn", device.toString());
        });
    }
}
