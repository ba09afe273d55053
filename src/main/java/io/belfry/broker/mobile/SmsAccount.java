package io.belfry.broker.mobile;

import io.belfry.model.ErrorCode;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * One account's SMS record in one region.
 *
 * @param sandbox by phone number; there are so few that they are stored inside this record
 */
record SmsAccount(
        RecordScope scope, SmsSettings settings, Spending spent, NavigableMap<String, SandboxNumber> sandbox) {
    static SmsAccount decode(RecordReader in) {
        SmsAccount account = new SmsAccount(
                RecordScope.decode(in),
                SmsSettings.DEFAULTS.with(in.textMap()),
                new Spending(in.integer(), in.number()),
                new TreeMap<>());
        for (int left = in.integer(); left > 0; left--) {
            account.put(SandboxNumber.decode(in));
        }
        return account;
    }

    RecordWriter encode() {
        RecordWriter out = scope.encode()
                .textMap(settings.attributes())
                .number(spent.month())
                .number(spent.micros())
                .number(sandbox.size());
        sandbox.values().forEach(entry -> entry.encodeTo(out));
        return out;
    }

    void put(SandboxNumber entry) {
        sandbox.put(entry.number().e164(), entry);
    }

    SandboxNumber require(PhoneNumber number) {
        SandboxNumber entry = sandbox.get(number.e164());
        if (entry == null) {
            throw ErrorCode.SNS_RESOURCE_NOT_FOUND.with("The phone number is not in the SMS sandbox");
        }
        return entry;
    }
}
