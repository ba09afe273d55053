package io.belfry.api.sns;

import io.belfry.api.Action;
import io.belfry.api.Call;
import io.belfry.api.Page;
import io.belfry.broker.mobile.Sms;
import io.belfry.common.wire.ListField;
import io.belfry.common.wire.Result;
import io.vertx.core.Future;

final class ListPhoneNumbersOptedOut implements Action {
    private static final ListField NUMBERS = ListField.nested("phoneNumbers");

    @Override
    public Future<Result> handle(Call call) {
        Cursor cursor = Cursor.read(call, "nextToken", "opted-out/", Sns.PAGE_SIZE);
        return SmsCalls.ask(call, sms -> {
            Page<Sms.OptOut> page = cursor.page(sms::optOuts, Sms.OptOut::position);
            return out -> {
                out.texts(
                        NUMBERS,
                        page.items().stream()
                                .map(optOut -> optOut.number().e164())
                                .toList());
                out.text("nextToken", page.nextToken());
            };
        });
    }
}
