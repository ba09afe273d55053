/**
 * Everything between the port and a shard. {@code http} accepts a request, {@code sigv4} verifies its signature, and
 * {@code access} holds the access keys, quotas and audit log. Each AWS service has a package with one class for each
 * action, named as AWS names it. Belfry's own operations are in {@code admin}.
 */
package io.belfry.api;
