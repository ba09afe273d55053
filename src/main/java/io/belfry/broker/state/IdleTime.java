package io.belfry.broker.state;

/**
 * How long a part of the server has nothing to do, if nothing new arrives. A clock may skip that much.
 *
 * @param millis zero or less while something is due or under way
 * @param handovers changes whenever the part takes work over from another
 */
public record IdleTime(long millis, long handovers) {
    public static final IdleTime ENDLESS = new IdleTime(Long.MAX_VALUE, 0);

    public boolean isBusy() {
        return millis <= 0;
    }

    /** Of both parts together. */
    public IdleTime and(IdleTime other) {
        return new IdleTime(Math.min(millis, other.millis), handovers + other.handovers);
    }
}
