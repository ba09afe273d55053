package io.belfry.simulation;

import io.belfry.broker.queue.StoredEntry;
import io.belfry.model.Arn;
import io.belfry.storage.Row;
import java.util.ArrayList;
import java.util.List;

/**
 * A message's place in its queue. Reading it takes no body, so it is cheap enough to do at every receive.
 *
 * @param visibleAt when its lease ends or ended, or 0 if it has never been received here
 * @param behindOther whether it follows another message of its FIFO group
 */
record Place(long number, long visibleAt, boolean behindOther) {
    /** @param entries all of the queue's, in the order of their keys */
    static List<Place> of(Arn queue, List<Row> entries) {
        List<Place> places = new ArrayList<>(entries.size());
        String previousGroup = null;
        for (Row row : entries) {
            StoredEntry entry = StoredEntry.of(row);
            String group = entry.header().group();
            places.add(
                    new Place(Census.numberOf(row), entry.visibleAt(), queue.isFifo() && group.equals(previousGroup)));
            previousGroup = group;
        }
        return places;
    }
}
