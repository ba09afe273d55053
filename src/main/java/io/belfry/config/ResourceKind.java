package io.belfry.config;

import io.belfry.model.Arn;
import io.belfry.model.InvalidDocumentException;
import java.util.Locale;

/** The kinds of resource that the config file names, and how their ARNs are made. */
enum ResourceKind {
    TOPIC(
            "sns",
            "",
            "[\\w-]{1,256}|[\\w-]{1,251}\\.fifo",
            "1 to 256 letters, digits, hyphens and underscores, and may end with .fifo"),
    QUEUE(
            "sqs",
            "",
            "[\\w-]{1,80}|[\\w-]{1,75}\\.fifo",
            "1 to 80 letters, digits, hyphens and underscores, and may end with .fifo"),
    FUNCTION("lambda", "function:", "[\\w-]{1,64}", "1 to 64 letters, digits, hyphens and underscores"),
    STREAM("firehose", "deliverystream/", "[\\w.-]{1,64}", "1 to 64 letters, digits, hyphens, underscores and dots");

    private final String service;
    private final String prefix;
    private final String syntax;
    private final String rule;

    ResourceKind(String service, String prefix, String syntax, String rule) {
        this.service = service;
        this.prefix = prefix;
        this.syntax = syntax;
        this.rule = rule;
    }

    /** @param text an ARN, or a name in this region and account */
    Arn arnOf(String text, String region, String account) {
        Arn arn = text.startsWith("arn:") ? Arn.tryParse(text) : Arn.of(service, region, account, prefix + text);
        if (arn == null || !arn.service().equals(service) || !arn.resource().startsWith(prefix)) {
            throw new InvalidDocumentException(
                    "expected a name, or an ARN like arn:aws:" + service + ":REGION:ACCOUNT:" + prefix + "NAME");
        }
        if (!nameOf(arn).matches(syntax)) {
            throw new InvalidDocumentException("a " + this + "'s name is " + rule);
        }
        return Arn.of(service, region(arn.region()), account(arn.account()), arn.resource());
    }

    String nameOf(Arn arn) {
        return arn.resource().substring(prefix.length());
    }

    static String region(String text) {
        if (!text.matches("[a-z0-9-]{1,64}")) {
            throw new InvalidDocumentException("expected a region such as us-east-1");
        }
        return text;
    }

    static String account(String text) {
        if (!text.matches("[0-9]{12}")) {
            throw new InvalidDocumentException("expected an account of 12 digits");
        }
        return text;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
