package io.belfry.model;

/**
 * Who signed a request, and for which region.
 *
 * @param principalArn such as {@code arn:aws:iam::000000000000:root}
 */
public record Caller(String account, String region, String principalArn) {
    public static final String DEFAULT_ACCOUNT = "000000000000";
    public static final String DEFAULT_REGION = "us-east-1";

    public static Caller root(String account, String region) {
        return new Caller(account, region, "arn:" + Arn.partitionOf(region) + ":iam::" + account + ":root");
    }

    /** The ARN of a resource in this caller's account and region. */
    public Arn own(String service, String resource) {
        return Arn.of(service, region, account, resource);
    }
}
