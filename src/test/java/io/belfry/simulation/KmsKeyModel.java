package io.belfry.simulation;

import io.belfry.broker.kms.KmsCaller;
import io.belfry.broker.kms.KmsRefusal;
import io.belfry.broker.queue.CopyHeader;
import io.belfry.broker.testing.SimQueue;
import io.belfry.broker.testing.Simulation;
import io.belfry.common.crypto.KeyWrap;
import io.belfry.model.Arn;
import io.belfry.model.Caller;
import io.belfry.model.Content;
import io.belfry.model.Publication;
import io.belfry.policy.access.Identity;
import io.belfry.storage.Body;
import io.belfry.storage.LockedBody;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The KMS keys of a run. It reads any body without the server's help, and checks who gets one. */
final class KmsKeyModel {
    private static final Caller GUEST = Caller.root("222222222222", Caller.DEFAULT_REGION);

    final Key none = new Key("");

    private final World world;
    private final List<Key> keys = new ArrayList<>();
    private final Map<Integer, Key> byId = new HashMap<>();
    private final Map<Integer, Key> publishedUnder = new HashMap<>();

    KmsKeyModel(World world) {
        this.world = world;
    }

    static Caller callerOf(Key.User user) {
        return user == Key.User.GUEST ? GUEST : World.OWNER;
    }

    static KmsCaller kmsCallerOf(Key.User user, Arn via) {
        Caller caller = callerOf(user);
        return KmsCaller.caller(new Identity.Root(caller.account()), caller, SimQueue.INITIATOR.connection(), via, 0);
    }

    Key add(String name) {
        Key key = new Key(name);
        keys.add(key);
        return key;
    }

    /** @param id by which a lock names the key */
    void learn(Key key, int id, byte[] secret) {
        if (byId.put(id, key) == null) {
            key.wrap = new KeyWrap(id, secret);
        }
    }

    List<Key> all() {
        return keys;
    }

    /** A key for a topic or a queue. */
    Key pick() {
        return keys.isEmpty() || world.dice.oneIn(4) ? none : world.dice.pick(keys);
    }

    boolean anyHasRefused(Key.User user) {
        return keys.stream().anyMatch(key -> key.hasRefused(user));
    }

    /** The key that the topic had when the note was published. */
    Key ofTopic(Note note) {
        return publishedUnder.getOrDefault(note.number(), none);
    }

    /**
     * Encrypts a message as an event loop does. A queue's lock is for the caller to move to the message's header.
     *
     * @param keyId null if the topic or queue has no key
     * @return null if the key refuses the sender, or is not at hand
     */
    Body encrypt(Note note, Publication publication, String keyId, Arn resource) {
        Content content = note.content(publication);
        if (keyId == null) {
            return Body.seal(content, Simulation.SEALER);
        }
        KeyWrap wrap;
        try {
            wrap = world.sim.catalog.kmsCipher().keyToWrite(keyId, resource, kmsCallerOf(Key.User.OWNER, resource));
        } catch (KmsRefusal refusal) {
            world.tell("refused:", note, refusal.getMessage());
            return null;
        }
        LockedBody body = LockedBody.under(wrap, content);
        Key key = layersOf(body.lock()).get(0);
        Violation.unless(key.name.equals(keyId), "a message was put under the wrong key", note, key);
        Violation.unless(!key.refuses(Key.User.OWNER), "a key that refuses a sender took its message", note, key);
        if (publication != null) {
            publishedUnder.put(note.number(), key);
        }
        return body;
    }

    /** @param lock that of a queue's copy; null if the body has its own, or needs none */
    Body open(Body body, byte[] lock) {
        if (!(body instanceof LockedBody closed)) {
            return body;
        }
        LockedBody locked = lock == null ? closed : closed.withLock(lock);
        return locked.openedWith(
                layersOf(locked.lock()).stream().map(key -> key.wrap).toList());
    }

    /** Outermost first, and none for a null lock. */
    List<Key> layersOf(byte[] lock) {
        return lock == null
                ? List.of()
                : Arrays.stream(KeyWrap.idsIn(lock)).mapToObj(byId::get).toList();
    }

    void checkMayRead(Key.User reader, byte[] lock) {
        for (Key key : layersOf(lock)) {
            Violation.unless(!key.refuses(reader), "a body was given out though its key refuses", reader, key);
        }
    }

    /** A message is under its queue's key, and a dead letter under its old queue's too. */
    void checkLayers(CopyHeader header, Set<Key> ofQueue, Set<Key> ofOldQueue) {
        List<Key> layers = layersOf(header.lock());
        for (Key outer : ofQueue) {
            for (Key inner : ofOldQueue) {
                if (Stream.of(outer, inner)
                        .filter(key -> !key.equals(none))
                        .distinct()
                        .toList()
                        .equals(layers)) {
                    return;
                }
            }
        }
        Violation.unless(false, "a message is under the wrong keys", header, layers);
    }
}
