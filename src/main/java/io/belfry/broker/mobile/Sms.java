package io.belfry.broker.mobile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.broker.state.ShardContext;
import io.belfry.model.Arn;
import io.belfry.model.ErrorCode;
import io.belfry.storage.Kind;
import io.belfry.storage.RecordReader;
import io.belfry.storage.RecordWriter;
import io.belfry.storage.StoreKeys;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** One account's SMS settings, opt-outs and sandbox numbers in one region. An instance is used for one call only. */
public final class Sms {
    private static final int MAX_SANDBOX_NUMBERS = 10;
    private static final Duration PASSWORD_LIFE = Duration.ofMinutes(15);

    private final ShardContext context;
    private final SealedRecords records;
    private final DirectTopics direct;
    private final Arn home;
    private SmsAccount account;

    /** @param position a salted hash of the number, which orders the listing without revealing the number */
    public record OptOut(String position, PhoneNumber number) {}

    Sms(ShardContext context, SealedRecords records, DirectTopics direct, Arn home) {
        this.direct = direct;
        this.context = context;
        this.records = records;
        this.home = home;
        SmsAccount stored = records.get(Kind.MOBILE.prefix(), home.toString(), SmsAccount::decode);
        this.account = stored != null
                ? stored
                : new SmsAccount(RecordScope.create(context), SmsSettings.DEFAULTS, Spending.NONE, new TreeMap<>());
    }

    public SmsSettings settings() {
        return account.settings();
    }

    public void configure(Map<String, String> attributes) {
        account = new SmsAccount(
                account.scope(), account.settings().with(attributes), account.spent(), account.sandbox());
        save();
        direct.log(home, account.settings().feedback());
    }

    /**
     * Decides whether an SMS may be sent. An approved one is charged at once, so that concurrent sends cannot exceed
     * the spend limit.
     */
    public SmsApproval approve(PhoneNumber number, UUID messageId, long priceMicros, boolean inSandbox) {
        if (isOptedOut(number)) {
            return new SmsApproval.Refused("the number has opted out");
        }
        SandboxNumber known = account.sandbox().get(number.e164());
        if (inSandbox && (known == null || !known.takes(messageId))) {
            return new SmsApproval.Refused("the account is in the SMS sandbox, and the number is not verified");
        }
        if (priceMicros > 0
                && account.spent()
                                .plus(priceMicros, context.checkedClock().believed())
                                .micros()
                        > account.settings().limitMicros()) {
            return new SmsApproval.Refused("the account's MonthlySpendLimit is reached");
        }
        charge(priceMicros);
        if (!hasTexted(number)) {
            save();
            context.transaction().put(textedKey(number), new byte[] {1});
        }
        return account.settings().defaults();
    }

    /** Refunds an SMS that was approved but not sent. */
    public void refund(long priceMicros) {
        charge(-priceMicros);
    }

    boolean hasTexted(PhoneNumber number) {
        return context.transaction().get(textedKey(number)) != null;
    }

    public boolean isOptedOut(PhoneNumber number) {
        return records.get(optOutPrefix(), positionOf(number), RecordReader::text) != null;
    }

    /** Called when the number's holder replies STOP. */
    public void optOut(PhoneNumber number) {
        save();
        records.put(optOutPrefix(), positionOf(number), new RecordWriter().text(number.e164()));
    }

    public void optIn(PhoneNumber number) {
        records.delete(optOutPrefix(), positionOf(number));
    }

    public List<OptOut> optOuts(String fromPosition, int limit) {
        return records.list(optOutPrefix(), fromPosition, limit, in -> {
            PhoneNumber number = new PhoneNumber(in.text());
            return new OptOut(positionOf(number), number);
        });
    }

    /**
     * Adds the number or gives it a new password, and sends it the SMS with the password. A verified number stays
     * verified.
     */
    public void addToSandbox(PhoneNumber number, String password, String text) {
        if (isOptedOut(number)) {
            throw ErrorCode.OPTED_OUT.with("The phone number has opted out of receiving SMS from this account");
        }
        SandboxNumber known = account.sandbox().get(number.e164());
        if (known == null && account.sandbox().size() >= MAX_SANDBOX_NUMBERS) {
            throw ErrorCode.USER_ERROR.with("The SMS sandbox holds at most " + MAX_SANDBOX_NUMBERS + " phone numbers");
        }
        boolean verified = known != null && known.verified();
        UUID messageId = direct.write(home, number.e164(), null, text);
        account.put(
                new SandboxNumber(number, verified, password, context.now() + PASSWORD_LIFE.toMillis(), messageId, 0));
        save();
    }

    /**
     * Returns whether the password was right. A wrong one does not throw, because the wrong guess must be committed.
     */
    public boolean verify(PhoneNumber number, String password) {
        SandboxNumber entry = account.require(number);
        boolean right = entry.accepts(password, context.now());
        account.put(entry.afterGuess(right));
        save();
        return right;
    }

    public void removeFromSandbox(PhoneNumber number) {
        account.sandbox().values().remove(account.require(number));
        save();
    }

    public List<SandboxNumber> sandbox(String fromNumber, int limit) {
        return account.sandbox().tailMap(fromNumber).values().stream()
                .limit(limit)
                .toList();
    }

    private void charge(long micros) {
        if (micros != 0) {
            account = new SmsAccount(
                    account.scope(),
                    account.settings(),
                    account.spent().plus(micros, context.checkedClock().believed()),
                    account.sandbox());
            save();
        }
    }

    private byte[] textedKey(PhoneNumber number) {
        return StoreKeys.concat(
                account.scope().prefix(Kind.TEXTED), positionOf(number).getBytes(UTF_8));
    }

    private byte[] optOutPrefix() {
        return account.scope().prefix(Kind.OPT_OUT);
    }

    private String positionOf(PhoneNumber number) {
        return account.scope().digest(number.e164());
    }

    private void save() {
        records.put(Kind.MOBILE.prefix(), home.toString(), account.encode());
    }
}
