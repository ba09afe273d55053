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
 * Limits how many resources have series of their own, and sums the rest under the label "other". A resource keeps its
 * series until it is deleted, or until it is healthy and a resource in trouble needs the room.
 *
 * <p>Prometheus treats any fall of a counter as a restart, and would count the whole sum again. So the "other" counters
 * add up increases only, and do not fall when a resource leaves the sum.
 */
final class SeriesLimiter<R extends ScrapedResource> {
    private final int limit;
    private final List<Column<R>> columns;
    private final String otherLabels;
    private final long[] other;
    private final Map<Object, ResourceState> members = new HashMap<>();
    private long scrape;

    private static final class ResourceState {
        final long[] values;

        @Nullable
        Meter<?> meter;

        long seenInScrape;
        boolean hasOwnSeries;
        boolean wasSummed;

        ResourceState(int columns) {
            values = new long[columns];
        }
    }

    private record Present<R>(R resource, ResourceState member, boolean inTrouble) {}

    SeriesLimiter(int limit, List<Column<R>> columns, String otherLabels) {
        this.limit = limit;
        this.columns = columns;
        this.otherLabels = otherLabels;
        this.other = new long[columns.size()];
    }

    /** Returns how many resources were summed under "other". */
    int write(List<R> resources, Exposition out) {
        List<Present<R>> all = updateMembers(resources);
        assignSeries(all);
        for (int i = 0; i < other.length; i++) {
            if (!columns.get(i).family().isCounter()) {
                other[i] = 0;
            }
        }
        Map<String, long[]> series = new LinkedHashMap<>();
        boolean showsOther = false;
        for (Present<R> present : all) {
            ResourceState member = present.member;
            read(present.resource, member);
            if (member.hasOwnSeries) {
                series.put(present.resource.labels(), member.values);
            }
            showsOther |= !member.hasOwnSeries || member.wasSummed;
            member.wasSummed = !member.hasOwnSeries;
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

    private List<Present<R>> updateMembers(List<R> resources) {
        scrape++;
        List<Present<R>> all = new ArrayList<>(resources.size());
        for (R resource : resources) {
            ResourceState member = members.computeIfAbsent(resource.id(), absent -> new ResourceState(other.length));
            if (member.seenInScrape != scrape) {
                member.seenInScrape = scrape;
                all.add(new Present<>(resource, member, resource.isInTrouble()));
            }
        }
        members.values().removeIf(member -> member.seenInScrape != scrape);
        return all;
    }

    private void assignSeries(List<Present<R>> all) {
        // The sort is stable, so equals keep their order.
        List<Present<R>> ranked = new ArrayList<>(all);
        ranked.sort(Comparator.comparingInt(
                present -> (present.inTrouble ? 0 : 2) + (present.member.hasOwnSeries ? 0 : 1)));
        for (int rank = 0; rank < ranked.size(); rank++) {
            ranked.get(rank).member.hasOwnSeries = rank < limit;
        }
    }

    private void read(R resource, ResourceState member) {
        if (!Objects.equals(resource.meter(), member.meter)) {
            member.meter = resource.meter();
            Arrays.fill(member.values, 0);
        }
        for (int i = 0; i < other.length; i++) {
            Column<R> column = columns.get(i);
            long value = column.reader().applyAsLong(resource);
            if (column.family().isCounter()) {
                // A counter that is the difference of two counts can dip between their updates.
                long increase = Math.max(0, value - member.values[i]);
                member.values[i] += increase;
                // Prometheus sees no increase in the first sample of a series. So when a resource gets its own series,
                // this scrape's increase still goes to "other".
                other[i] += !member.hasOwnSeries || member.wasSummed ? increase : 0;
            } else {
                member.values[i] = value;
                if (!member.hasOwnSeries) {
                    other[i] = column.family().isTime() ? Math.max(other[i], value) : other[i] + value;
                }
            }
        }
    }
}
