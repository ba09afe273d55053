package io.belfry.monitoring.prometheus;

import io.belfry.common.meter.Meter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives a bounded number of resources series of their own, and sums the rest. A resource holds its place until it is
 * deleted, or until it is healthy and one in trouble needs the place.
 *
 * <p>Prometheus takes any fall of a counter for a restart, and would report the whole sum as new. So the counters of
 * the rest add up increases, and do not fall when a resource leaves them.
 */
final class SeriesLimiter<R extends Resource> {
    private final int limit;
    private final List<Column<R>> columns;
    private final String otherLabels;
    private final long[] other;
    private final Map<Object, Member> members = new HashMap<>();
    private long scrape;

    private static final class Member {
        final long[] values;

        @Nullable
        Meter<?> meter;

        long seenInScrape;
        boolean named;
        boolean wasSummed;

        Member(int columns) {
            values = new long[columns];
        }
    }

    private record Present<R>(R resource, Member member, boolean inTrouble) {}

    SeriesLimiter(int limit, List<Column<R>> columns, String otherLabels) {
        this.limit = limit;
        this.columns = columns;
        this.otherLabels = otherLabels;
        this.other = new long[columns.size()];
    }

    /** Returns how many were summed. */
    int write(List<R> resources, Exposition out) {
        List<Present<R>> all = callRoll(resources);
        givePlaces(all);
        for (int i = 0; i < other.length; i++) {
            if (!columns.get(i).family().isCounter()) {
                other[i] = 0;
            }
        }
        Map<String, long[]> series = new LinkedHashMap<>();
        boolean showsOther = false;
        for (Present<R> present : all) {
            Member member = present.member;
            read(present.resource, member);
            if (member.named) {
                series.put(present.resource.labels(), member.values);
            }
            showsOther |= !member.named || member.wasSummed;
            member.wasSummed = !member.named;
        }
        int summed = all.size() - series.size();
        if (showsOther) {
            series.put(otherLabels, other);
        }
        for (int i = 0; i < other.length; i++) {
            Family family = columns.get(i).family();
            out.declare(family);
            for (Map.Entry<String, long[]> one : series.entrySet()) {
                out.sample(family, one.getKey(), one.getValue()[i]);
            }
        }
        return summed;
    }

    private List<Present<R>> callRoll(List<R> resources) {
        scrape++;
        List<Present<R>> all = new ArrayList<>(resources.size());
        for (R resource : resources) {
            Member member = members.computeIfAbsent(resource.key(), absent -> new Member(other.length));
            if (member.seenInScrape != scrape) {
                member.seenInScrape = scrape;
                all.add(new Present<>(resource, member, resource.isInTrouble()));
            }
        }
        members.values().removeIf(member -> member.seenInScrape != scrape);
        return all;
    }

    private void givePlaces(List<Present<R>> all) {
        // The sort is stable, so equals keep their order.
        List<Present<R>> ranked = new ArrayList<>(all);
        ranked.sort(Comparator.comparingInt(present -> (present.inTrouble ? 0 : 2) + (present.member.named ? 0 : 1)));
        for (int rank = 0; rank < ranked.size(); rank++) {
            ranked.get(rank).member.named = rank < limit;
        }
    }

    private void read(R resource, Member member) {
        if (!Objects.equals(resource.meter(), member.meter)) {
            member.meter = resource.meter();
            Arrays.fill(member.values, 0);
        }
        for (int i = 0; i < other.length; i++) {
            Column<R> column = columns.get(i);
            long value = column.reader().applyAsLong(resource);
            if (column.family().isCounter()) {
                // One that is the difference of two counts can dip between their updates.
                long increase = Math.max(0, value - member.values[i]);
                member.values[i] += increase;
                // A series shows no increase in its first sample, so the one that earned its place stays with the rest.
                other[i] += !member.named || member.wasSummed ? increase : 0;
            } else {
                member.values[i] = value;
                if (!member.named) {
                    other[i] = column.family().isTime() ? Math.max(other[i], value) : other[i] + value;
                }
            }
        }
    }
}
