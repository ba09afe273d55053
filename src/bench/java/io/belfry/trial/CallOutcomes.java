package io.belfry.trial;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** How a number of calls ended. */
final class CallOutcomes {
    private final Map<Integer, Integer> byStatus = new TreeMap<>();
    private double slowestSeconds;
    private long takenBytes;

    void add(Line.Answer answer) {
        byStatus.merge(answer.status(), 1, Integer::sum);
        slowestSeconds = Math.max(slowestSeconds, answer.seconds());
        takenBytes += answer.status() == 200 ? answer.bodyBytes() : 0;
    }

    int count(int status) {
        return byStatus.getOrDefault(status, 0);
    }

    boolean hasOnly(Integer... statuses) {
        return List.of(statuses).containsAll(byStatus.keySet());
    }

    /** Of the answers that succeeded. */
    long takenBytes() {
        return takenBytes;
    }

    @Override
    public String toString() {
        return byStatus.entrySet().stream()
                        .map(each -> "%,d x %s"
                                .formatted(
                                        each.getValue(),
                                        each.getKey() == Line.CLOSED
                                                ? "closed"
                                                : each.getKey() == Line.TIMED_OUT ? "no answer" : each.getKey()))
                        .collect(Collectors.joining(", "))
                + "; slowest %.1f s".formatted(slowestSeconds);
    }
}
