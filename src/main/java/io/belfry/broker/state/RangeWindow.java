package io.belfry.broker.state;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * The in-memory items of a {@link PagedRange}, in order. It is an array, because items nearly always join at the end
 * and leave at the start.
 */
final class RangeWindow<T extends Positioned> {
    private final ArrayList<@Nullable T> items = new ArrayList<>();
    private int start;

    int size() {
        return items.size() - start;
    }

    boolean isEmpty() {
        return size() == 0;
    }

    T first() {
        return requireNonNull(items.get(start));
    }

    T last() {
        return requireNonNull(items.get(items.size() - 1));
    }

    void add(T item) {
        items.add(isEmpty() || compare(last(), item) < 0 ? items.size() : start - search(item) - 1, item);
    }

    void removeFirst() {
        items.set(start++, null);
        if (start > size()) {
            items.subList(0, start).clear();
            start = 0;
        }
    }

    T removeLast() {
        return requireNonNull(items.remove(items.size() - 1));
    }

    boolean remove(T item) {
        int found = search(item);
        if (found >= 0) {
            items.remove(start + found);
        }
        return found >= 0;
    }

    void clear() {
        items.clear();
        items.trimToSize();
        start = 0;
    }

    private int search(T item) {
        return Collections.binarySearch(items.subList(start, items.size()), item, RangeWindow::compare);
    }

    private static int compare(Positioned a, Positioned b) {
        return a.time() != b.time() ? Long.compare(a.time(), b.time()) : Long.compare(a.number(), b.number());
    }
}
