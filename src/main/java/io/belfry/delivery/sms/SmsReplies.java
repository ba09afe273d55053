package io.belfry.delivery.sms;

import io.belfry.broker.mobile.Mobile;
import io.belfry.broker.mobile.PhoneNumber;
import io.belfry.broker.mobile.Sms;
import io.belfry.broker.shard.RemoteStep;
import io.belfry.broker.shard.ShardState;
import io.belfry.broker.shard.Shards;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.vertx.core.Future;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Handles the opt-out and opt-in words that people text back. Accounts share the provider's numbers, so a reply applies
 * to every account that has texted that phone, or to the default account if none has.
 */
public record SmsReplies(Shards shards) {
    private static final Set<String> STOP = Set.of(
            "STOP",
            "STOPALL",
            "ARRET",
            "ARRÊT",
            "CANCEL",
            "END",
            "OPTOUT",
            "QUIT",
            "REMOVE",
            "REVOKE",
            "TD",
            "UNSUBSCRIBE");
    private static final Set<String> START = Set.of("START", "UNSTOP");
    private static final Pattern NOT_LETTERS = Pattern.compile("\\P{L}+");

    public enum Wish {
        STOP,
        START,
        NONE
    }

    /** Opts the number out or in, and returns whether that applied to any account. */
    private record Opt(
            PhoneNumber number, boolean out, @Nullable Arn home) implements RemoteStep<Boolean> {
        @Override
        public Boolean run(ShardState state) {
            List<Sms> accounts = home == null
                    ? state.mobile().sendersTo(number)
                    : List.of(state.mobile().sms(home));
            accounts.forEach(out ? sms -> sms.optOut(number) : sms -> sms.optIn(number));
            return !accounts.isEmpty();
        }
    }

    /** Completes once the opt-out or opt-in is stored. Any other text is ignored. */
    public Future<Wish> take(String from, String text) {
        PhoneNumber number = PhoneNumber.tryParse(from.replaceFirst("^00", ""));
        String word = NOT_LETTERS.matcher(text).replaceAll("").toUpperCase(Locale.ROOT);
        boolean out = STOP.contains(word);
        if (number == null || (!out && !START.contains(word))) {
            return Future.succeededFuture(Wish.NONE);
        }
        Arn defaultHome = Mobile.homeOf(Arn.of("sns", Caller.DEFAULT_REGION, Caller.DEFAULT_ACCOUNT, ""));
        List<Future<Boolean>> reached = IntStream.range(0, shards.catalog().shardCount())
                .mapToObj(shard -> shards.send(shard, new Opt(number, out, null)))
                .toList();
        // A START always goes to the default account too, to undo a STOP that came before any account had texted.
        return Future.all(reached)
                .compose(done -> out && reached.stream().anyMatch(Future::result)
                        ? Future.succeededFuture(true)
                        : shards.send(defaultHome, new Opt(number, out, defaultHome)))
                .map(out ? Wish.STOP : Wish.START);
    }
}
