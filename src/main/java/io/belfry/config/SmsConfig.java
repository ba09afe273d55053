package io.belfry.config;

import static io.belfry.config.ProviderConfig.matching;
import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.mobile.SmsSettings;
import io.belfry.broker.mobile.Spending;
import io.belfry.policy.access.AllowedAccounts;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The config section {@code sms}. */
public record SmsConfig(SmsRules rules, @Nullable SmsProvider provider, AllowedAccounts accounts) {
    static SmsConfig read(Section keys) {
        SmsProvider smpp = keys.get("smpp").optionalSection(SmsConfig::smpp);
        SmsProvider.Twilio twilio = keys.get("twilio").optionalSection(own -> {
            if (smpp != null) {
                ProviderConfig.refuse(
                        own.get("account-sid"), "texts leave through one provider; remove smpp or twilio");
            }
            return twilio(own);
        });
        SmsProvider provider = twilio == null ? smpp : twilio;
        ConfigValue fromValue = keys.get("from");
        String from = twilio != null && twilio.messagingService() == null
                ? fromValue.text(SmsConfig::sender)
                : fromValue.optional(SmsConfig::sender);
        String transactionalFrom = keys.get("transactional-from").optional(SmsConfig::sender);
        NavigableSet<String> numbers = new TreeSet<>(keys.get("origination-numbers")
                .list(number -> number.text(text ->
                        matching(text, SmsRules.NUMBER.pattern(), "a number such as +12025550100, or a short code"))));
        Stream.of(from, transactionalFrom)
                .filter(Objects::nonNull)
                .filter(SmsRules.NUMBER.asMatchPredicate())
                .forEach(numbers::add);
        Long price = keys.get("price-per-part")
                .optional(text -> Spending.microsOf(
                        matching(text, "[0-9]{1,3}(\\.[0-9]{1,6})?", "a sum in dollars, such as 0.0075")));
        return new SmsConfig(
                new SmsRules(
                        from,
                        transactionalFrom,
                        numbers,
                        ProviderConfig.flag(keys.get("sandbox"), false),
                        requireNonNullElse(price, 0L),
                        provider != null),
                provider,
                Accounts.allowedIn(keys, "sms", "SMS provider"));
    }

    private static String sender(String text) {
        return matching(
                text,
                SmsRules.NUMBER + "|" + SmsSettings.SENDER_ID,
                "a number such as +12025550100, or a sender id of up to 11 letters, digits and hyphens");
    }

    private static SmsProvider smpp(Section keys) {
        return new SmsProvider.Smpp(
                keys.get("server").text(url -> ProviderServer.parse(url, "smpp", 2775, 3550)),
                ProviderConfig.trust(keys),
                keys.get("system-id").text(text -> ascii(text, 15)),
                keys.get("password").text(text -> new Secret(ascii(text, 8))),
                requireNonNullElse(keys.get("system-type").optional(text -> ascii(text, 12)), ""),
                keys.get("window").integer(1, 64, 10),
                Set.copyOf(keys.get("opt-out-errors")
                        .list(status -> status.text(text -> Integer.decode(matching(
                                text,
                                "0x\\p{XDigit}{1,7}|0x0\\p{XDigit}{7}|[1-9][0-9]{0,8}",
                                "a status such as 0x40A or 1034"))))));
    }

    private static SmsProvider.Twilio twilio(Section keys) {
        return new SmsProvider.Twilio(
                ProviderConfig.url(keys.get("endpoint"), "https://api.twilio.com"),
                ProviderConfig.trust(keys),
                keys.get("account-sid").text(SmsConfig::sid),
                keys.get("auth-token").text(text -> new Secret(Formats.token(text))),
                keys.get("messaging-service").optional(SmsConfig::sid));
    }

    private static String sid(String text) {
        return matching(text, "[\\w-]{1,64}", "an id of letters, digits and hyphens");
    }

    private static String ascii(String text, int most) {
        return matching(
                text,
                "\\p{Print}{0," + most + "}",
                "at most " + most + " ASCII characters, which is what SMPP carries");
    }
}
