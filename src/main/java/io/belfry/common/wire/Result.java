package io.belfry.common.wire;

/** An action's answer, written only once the protocol is known. */
@FunctionalInterface
public interface Result {
    /** For an action whose model has no output: Query then has no result element. */
    Result NONE = out -> {};

    /** For an action whose output has no members: Query clients still look for the result element. */
    Result EMPTY = out -> {};

    void writeTo(Output out);
}
