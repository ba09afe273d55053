package io.belfry.api.sns;

import io.belfry.api.Call;
import io.belfry.broker.mobile.ApplicationArn;
import io.belfry.broker.mobile.DeviceArn;
import io.belfry.broker.mobile.Mobile;
import io.belfry.broker.topic.SnsErrors;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.vertx.core.Future;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** What the mobile push actions share. */
final class PushCalls {
    private PushCalls() {}

    static ApplicationArn application(Call call) {
        return owned(call, "PlatformApplicationArn", ApplicationArn::parse, ApplicationArn::arn);
    }

    static DeviceArn device(Call call, String parameter) {
        return owned(call, parameter, DeviceArn::parse, DeviceArn::arn);
    }

    /** The Query protocol cannot tell an empty map from none, so AWS refuses both. */
    static Map<String, String> requiredAttributes(Call call, MapField field) {
        Map<String, String> attributes = call.params().textMap(field);
        if (attributes.isEmpty()) {
            throw Sns.mustNotBeNull("attributes");
        }
        return attributes;
    }

    static Future<Result> ask(Call call, ApplicationArn application, Function<Mobile, Result> step) {
        return call.shards().ask(Mobile.homeOf(application.arn()), state -> step.apply(state.mobile()));
    }

    static Future<Result> tell(Call call, ApplicationArn application, Result answer, Consumer<Mobile> step) {
        return call.shards().tell(Mobile.homeOf(application.arn()), answer, state -> step.accept(state.mobile()));
    }

    /** Policies are asked about the canonical ARN, since other spellings name the same resource. */
    private static <T> T owned(Call call, String parameter, Function<Arn, T> parse, Function<T, Arn> canonical) {
        Arn arn = Sns.arn(call, parameter);
        T parsed = SnsErrors.reading(parameter + " Reason: ", () -> parse.apply(arn));
        call.permit().require(canonical.apply(parsed));
        return parsed;
    }
}
