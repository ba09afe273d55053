package io.belfry.policy.access;

/**
 * One policy's answer. A statement is named by its Sid, or without one by its position, such as {@code #2}. What an
 * owner may do without any Allow is decided in {@link Refusal}.
 */
public sealed interface Decision {
    default boolean allowed() {
        return this instanceof Allowed;
    }

    /** One line for a person. */
    String describe();

    record Allowed(String statement) implements Decision {
        @Override
        public String describe() {
            return "allowed by statement " + statement;
        }
    }

    record Denied(String statement) implements Decision {
        @Override
        public String describe() {
            return "explicitly denied by statement " + statement;
        }
    }

    record NotAllowed(String why) implements Decision {
        @Override
        public String describe() {
            return "not allowed: " + why;
        }
    }
}
