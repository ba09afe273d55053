package io.belfry.delivery.provider;

import static java.util.Objects.requireNonNullElse;

import io.belfry.broker.topic.Outcome;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Builds short failure reasons from a provider's errors. */
public final class Reasons {
    private static final int MAX_LENGTH = 300;

    private Reasons() {}

    /** A reason is stored with each delivery, so what a provider says is cut short. */
    public static String brief(String said) {
        String line = said.strip().replaceAll("\\s+", " ");
        return line.length() <= MAX_LENGTH ? line : line.substring(0, MAX_LENGTH) + "...";
    }

    /** Adds a failed exchange's cause to its outcome. */
    public static Outcome ofFault(String what, Throwable fault, Function<String, Outcome> outcome) {
        return isConnectionFault(fault)
                ? outcome.apply(what + ": " + of(fault))
                : outcome.apply(what).quoting(of(fault));
    }

    /**
     * The message of a connection fault comes from the JVM or the operating system. Any other may quote what the peer
     * sent.
     */
    private static boolean isConnectionFault(Throwable fault) {
        Throwable root = rootOf(fault);
        return root instanceof SocketException
                || root instanceof UnknownHostException
                || root instanceof InterruptedIOException
                || root instanceof TimeoutException
                || root instanceof GeneralSecurityException;
    }

    public static String of(Throwable fault) {
        Throwable root = rootOf(fault);
        String said = requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        return brief(root instanceof UnknownHostException ? "unknown host " + said : said);
    }

    public static String noProvider(String what, String configKey) {
        return "no " + what + " provider is configured: set '" + configKey + "' in the config file";
    }

    private static Throwable rootOf(Throwable fault) {
        return fault.getCause() == null ? fault : rootOf(fault.getCause());
    }
}
