package io.belfry.api.sns;

import static io.belfry.broker.topic.SnsErrors.invalid;
import static java.util.Objects.requireNonNullElse;

import io.belfry.api.Call;
import io.belfry.broker.mobile.Mobile;
import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.broker.mobile.Sms;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.MapField;
import io.belfry.common.wire.Result;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.vertx.core.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** What the SMS actions share. */
final class SmsCalls {
    static final MapField ATTRIBUTES = MapField.nested("attributes", "key", "value");
    static final ListField PHONE_NUMBERS = ListField.nested("PhoneNumbers");

    private static final Pattern SANDBOX_NUMBER = Pattern.compile("^(\\+[0-9]{8,}|[0-9]{0,9})$");

    private SmsCalls() {}

    static Arn home(Call call) {
        return Mobile.homeOf(call.caller().own("sns", ""));
    }

    static <T> Future<T> ask(Call call, Function<Sms, T> step) {
        Arn home = home(call);
        return call.shards().ask(home, state -> step.apply(state.mobile().sms(home)));
    }

    static Future<Result> tell(Call call, Consumer<Sms> step) {
        Arn home = home(call);
        return call.shards()
                .tell(home, Result.EMPTY, state -> step.accept(state.mobile().sms(home)));
    }

    static PhoneNumber number(Call call) {
        return parse(Sns.required(call.params(), "phoneNumber"));
    }

    static PhoneNumber sandboxNumber(Call call) {
        String text = Sns.required(call.params(), "PhoneNumber");
        return parse(matching("phoneNumber", text, SANDBOX_NUMBER));
    }

    static String matching(String member, String text, Pattern pattern) {
        if (!pattern.matcher(text).matches()) {
            throw ErrorCode.VALIDATION_ERROR.with(violation(member, "satisfy regular expression pattern: " + pattern));
        }
        return text;
    }

    static int maxResults(Call call, int most, ErrorCode refusal) {
        int wanted = requireNonNullElse(call.params().integer("MaxResults"), most);
        if (wanted < 1 || wanted > most) {
            String bound = wanted < 1 ? "greater than or equal to 1" : "less than or equal to " + most;
            throw refusal.with(violation("maxResults", "have value " + bound));
        }
        return wanted;
    }

    static String violation(String member, String rule) {
        return "1 validation error detected: Value at '" + member + "' failed to satisfy constraint: Member must "
                + rule;
    }

    private static PhoneNumber parse(String text) {
        PhoneNumber number = PhoneNumber.tryParse(text);
        if (number == null) {
            throw invalid("PhoneNumber Reason: input incorrectly formatted");
        }
        return number;
    }
}
