package io.belfry.trial;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** What callers were promised and what then arrived, with every broken promise. A message's name is its stream, a dash and a number. */
public final class TrialLedger {
    private static final int HEAD = 48;

    private final Set<String> attempted = ConcurrentHashMap.newKeySet();
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final Map<String, Destination> destinations = new ConcurrentHashMap<>();
    private final List<String> faults = new CopyOnWriteArrayList<>();

    private static final class Destination {
        final Set<String> arrived = ConcurrentHashMap.newKeySet();
        final Set<String> deleted = ConcurrentHashMap.newKeySet();
        final Map<String, Long> highestArrived = new HashMap<>();
        final Map<String, Long> highestDeleted = new HashMap<>();
    }

    /** The body to send. Some are large, so that checkpoints, flushes and compactions are under way too. */
    public String attempt(String name) {
        attempted.add(name);
        return bodyOf(name);
    }

    void acknowledge(String name) {
        acknowledged.add(name);
    }

    Set<String> acknowledged() {
        return Set.copyOf(acknowledged);
    }

    int acknowledgedCount() {
        return acknowledged.size();
    }

    /** Gives the message's name. One thread reports for each queue. */
    public String arrive(String destination, String body) {
        Destination at = at(destination);
        String name = body.substring(0, Math.min(HEAD, body.length())).strip();
        if (!attempted.contains(name) || !body.equals(bodyOf(name))) {
            faults.add(destination + " got what nobody sent: " + name);
            return name;
        }
        if (at.deleted.contains(name)) {
            faults.add(destination + " got " + name + " again after its delete was acknowledged");
        }
        at.arrived.add(name);
        if (destination.endsWith(".fifo")) {
            long highest = at.highestArrived.getOrDefault(streamOf(name), 0L);
            if (numberOf(name) > highest + 1 || numberOf(name) <= at.highestDeleted.getOrDefault(streamOf(name), 0L)) {
                faults.add(destination + " got " + name + " out of order, after number " + highest);
            }
            at.highestArrived.merge(streamOf(name), numberOf(name), Math::max);
        }
        return name;
    }

    public void delete(String destination, String name) {
        Destination at = at(destination);
        if (!at.deleted.add(name)) {
            faults.add(destination + " had " + name + " twice");
        }
        at.highestDeleted.merge(streamOf(name), numberOf(name), Math::max);
    }

    void fault(String text) {
        faults.add(text);
    }

    public List<String> faults() {
        return List.copyOf(faults);
    }

    /**
     * What some of these destinations still lack. A message that nobody was promised may be missing, but then at all of them.
     *
     * @param source what the names of the streams that go there start with
     */
    public List<String> missing(Set<String> promised, String source, List<String> readers) {
        Set<String> due = promised.stream()
                .filter(name -> name.startsWith(source + "/"))
                .collect(Collectors.toCollection(HashSet::new));
        readers.forEach(reader -> due.addAll(at(reader).arrived));
        return readers.stream()
                .flatMap(reader -> due.stream()
                        .filter(name -> !at(reader).arrived.contains(name))
                        .map(name -> reader + " lacks " + name))
                .toList();
    }

    void forgetArrivals() {
        destinations.clear();
    }

    private Destination at(String destination) {
        return destinations.computeIfAbsent(destination, absent -> new Destination());
    }

    private static String bodyOf(String name) {
        SplittableRandom random = new SplittableRandom(name.hashCode());
        String head = name + " ".repeat(HEAD - name.length());
        return head.repeat(1 + random.nextInt(random.nextInt(20) == 0 ? 2000 : 100));
    }

    private static String streamOf(String name) {
        return name.substring(0, name.lastIndexOf('-'));
    }

    private static long numberOf(String name) {
        return Long.parseLong(name.substring(name.lastIndexOf('-') + 1));
    }
}
