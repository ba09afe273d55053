package io.belfry.broker.state;

/**
 * How long a part of the server will have nothing to do, if nothing new arrives. A test clock may skip that much.
 *
 * @param millis zero or less while something is due or under way
 * @param handovers a counter that changes whenever this part takes work over from another
 */
public record IdleTime(long millis, long handovers) {
    public static final IdleTime ENDLESS = new IdleTime(Long.MAX_VALUE, 0);

    public boolean isBusy() {
        return millis <= 0;
    }

    /** Combines the idle times of two parts. */
    public IdleTime and(IdleTime other) {
        return new IdleTime(Math.min(millis, other.millis), handovers + other.handovers);
    }
}
