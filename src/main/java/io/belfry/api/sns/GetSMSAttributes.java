package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

final class GetSMSAttributes implements Action {
    private static final ListField NAMES = ListField.nested("attributes");

    @Override
    public Future<Result> handle(Call call) {
        Set<String> names = new HashSet<>(call.params().texts(NAMES));
        return SmsCalls.ask(call, sms -> {
            Map<String, String> attributes = sms.settings().attributes();
            if (!names.isEmpty()) {
                attributes.keySet().retainAll(names);
            }
            return out -> out.textMap(SmsCalls.ATTRIBUTES, attributes);
        });
    }
}
