/**
 * The policy documents that users write, as pure functions with no state: access policies in {@code access}, filter
 * policies in {@code filter}, and delivery policies in {@code retry}.
 */
package io.belfry.policy;
