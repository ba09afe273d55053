package io.belfry.model;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks what a release has added to the data that the nodes of a cluster send each other: a whole call, a member of a
 * record, or an enum's constant.
 *
 * <p>While the cluster works at an older version, a marked member is left out and arrives as null, zero or false. A
 * marked call or constant cannot be sent, and its sender gets a retryable error.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD, ElementType.FIELD})
public @interface SentSince {
    /** The version of the release that added it. */
    int value();
}
