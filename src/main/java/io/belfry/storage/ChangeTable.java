package io.belfry.storage;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of the latest change to each store key. It keeps the order of writing, which for most kinds is the
 * cheapest for RocksDB.
 *
 * <p>Every message passes through here three times. Objects in a map would double the garbage collector's work, so the
 * changes are packed into one array. Each has a state, two lengths, the key and the value.
 */
final class ChangeTable {
    private static final int KEY_LENGTH = 1;
    private static final int VALUE_LENGTH = KEY_LENGTH + Integer.BYTES;
    private static final int HEADER_BYTES = VALUE_LENGTH + Integer.BYTES;
    private static final int DELETED = -1;

    private static final byte VOID = 0;
    private static final byte CREATES = 1;
    private static final byte MAY_REPLACE = 2;

    private byte[] records = new byte[1024];
    private ByteBuffer view = ByteBuffer.wrap(records);
    private int end;
    private int liveBytes;

    /** Open addressing. A slot has a key's hash, made odd so that it is never zero, and its record's offset. */
    private long[] slots = new long[64];

    private int usedSlots;

    /** Returns false for a delete that cancels the put which created its key. */
    boolean add(Change change) {
        byte[] key = change.key();
        byte[] value = change.value();
        int size = HEADER_BYTES + key.length + (value == null ? 0 : value.length);
        if (end + size > records.length || 2 * usedSlots > slots.length) {
            compact(size);
        }
        int hash = hashOf(key, 0, key.length);
        int slot = slotOf(hash, key, 0, key.length);
        byte state = change.creates() ? CREATES : MAY_REPLACE;
        int earlier = (int) slots[slot];
        if (slots[slot] == 0) {
            usedSlots++;
        } else if (records[earlier] != VOID) {
            // Only the first change to a key knows whether RocksDB has it, so its state is kept.
            state = records[earlier];
            records[earlier] = VOID;
            liveBytes -= sizeAt(earlier);
            if (state == CREATES && value == null) {
                return false;
            }
        }
        slots[slot] = (long) hash << Integer.SIZE | end;
        records[end] = state;
        view.putInt(end + KEY_LENGTH, key.length).putInt(end + VALUE_LENGTH, value == null ? DELETED : value.length);
        System.arraycopy(key, 0, records, end + HEADER_BYTES, key.length);
        if (value != null) {
            System.arraycopy(value, 0, records, end + HEADER_BYTES + key.length, value.length);
        }
        end += size;
        liveBytes += size;
        return true;
    }

    @Nullable
    Change find(byte[] key) {
        long slot = slots[slotOf(hashOf(key, 0, key.length), key, 0, key.length)];
        return slot == 0 || records[(int) slot] == VOID ? null : changeAt((int) slot);
    }

    int liveBytes() {
        return liveBytes;
    }

    /**
     * Moves the changes to the list. Returns false if the table was mostly unused, and the caller must then drop it.
     */
    boolean moveTo(List<Change> taken) {
        for (int at = 0; at < end; at += sizeAt(at)) {
            if (records[at] != VOID) {
                taken.add(changeAt(at));
            }
        }
        boolean wellUsed = end > records.length / 8;
        if (wellUsed) {
            Arrays.fill(slots, 0);
            end = liveBytes = usedSlots = 0;
        }
        return wellUsed;
    }

    /** Drops the void records. It leaves at least as much free room as the live ones take, so that it runs rarely. */
    private void compact(int wanted) {
        int kept = 0;
        usedSlots = 0;
        for (int at = 0, size; at < end; at += size) {
            size = sizeAt(at);
            if (records[at] != VOID) {
                System.arraycopy(records, at, records, kept, size);
                kept += size;
                usedSlots++;
            }
        }
        end = kept;
        if (2 * end + wanted > records.length) {
            records = Arrays.copyOf(records, 3 * end + wanted);
            view = ByteBuffer.wrap(records);
        }
        if (4 * usedSlots > slots.length) {
            slots = new long[2 * slots.length];
        } else {
            Arrays.fill(slots, 0);
        }
        for (int at = 0; at < end; at += sizeAt(at)) {
            int hash = hashOf(records, at + HEADER_BYTES, keyEndAt(at));
            slots[slotOf(hash, records, at + HEADER_BYTES, keyEndAt(at))] = (long) hash << Integer.SIZE | at;
        }
    }

    /** The slot that has the key, or else the free one where it belongs. */
    private int slotOf(int hash, byte[] key, int from, int to) {
        int mask = slots.length - 1;
        for (int slot = (hash >>> 1) & mask; ; slot = (slot + 1) & mask) {
            int at = (int) slots[slot];
            if (slots[slot] == 0
                    || ((int) (slots[slot] >>> Integer.SIZE) == hash
                            && Arrays.equals(records, at + HEADER_BYTES, keyEndAt(at), key, from, to))) {
                return slot;
            }
        }
    }

    private static int hashOf(byte[] bytes, int from, int to) {
        return (int) StoreKeys.hash(bytes, from, to) | 1;
    }

    private Change changeAt(int at) {
        int keyEnd = keyEndAt(at);
        int length = view.getInt(at + VALUE_LENGTH);
        return new Change(
                Arrays.copyOfRange(records, at + HEADER_BYTES, keyEnd),
                length == DELETED ? null : Arrays.copyOfRange(records, keyEnd, keyEnd + length));
    }

    private int keyEndAt(int at) {
        return at + HEADER_BYTES + view.getInt(at + KEY_LENGTH);
    }

    private int sizeAt(int at) {
        return keyEndAt(at) - at + Math.max(0, view.getInt(at + VALUE_LENGTH));
    }
}
