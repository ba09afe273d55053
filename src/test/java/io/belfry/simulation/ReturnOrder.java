package io.belfry.simulation;

import io.belfry.broker.queue.Received;
import io.belfry.model.Arn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Checks that a message or FIFO group that comes back goes behind those that were waiting. It looks at the queue after
 * each receive. Whatever waited at a look that found a message in flight was waiting before that message came back.
 */
final class ReturnOrder {
    /** A tenant of a standard queue with this many messages in flight may be passed over. */
    private static final int NOISY_IN_FLIGHT = 30;

    private final Arn queue;
    /** By number, the last look that found a message in flight, with all that precede it in its FIFO group. */
    private final Map<Long, Integer> lastInFlight = new HashMap<>();

    private Map<Place, Integer> waitingSince = Map.of();
    private int looks;

    ReturnOrder(Arn queue) {
        this.queue = queue;
    }

    /** @param places as the receive left them */
    void received(List<Received> messages, List<Place> places, long now) {
        looks++;
        Set<Long> handedOut =
                messages.stream().map(message -> message.receipt().number()).collect(Collectors.toSet());
        Map<Place, Integer> waiting = new HashMap<>();
        List<Place> inFlight = new ArrayList<>();
        int longestWaitingSince = Integer.MAX_VALUE;
        int latestReturnAfter = 0;
        boolean predecessorInFlight = false;
        for (Place place : places) {
            boolean taken = handedOut.contains(place.number());
            predecessorInFlight = (taken || place.visibleAt() > now) && (!place.behindOther() || predecessorInFlight);
            if (predecessorInFlight) {
                inFlight.add(place);
            }
            if (taken && !place.behindOther()) {
                latestReturnAfter = Math.max(latestReturnAfter, lastInFlight.getOrDefault(place.number(), 0));
            } else if (!place.behindOther() && place.visibleAt() < now) {
                waiting.put(place, waitingSince.getOrDefault(place, looks));
                longestWaitingSince = Math.min(longestWaitingSince, waiting.get(place));
            }
        }
        Violation.unless(
                latestReturnAfter < longestWaitingSince || (!queue.isFifo() && inFlight.size() >= NOISY_IN_FLIGHT),
                "a message that came back went before one that was waiting",
                queue,
                handedOut);
        inFlight.forEach(place -> lastInFlight.put(place.number(), looks));
        waitingSince = waiting;
    }
}
