package io.belfry.delivery.lambda;

import io.netty.util.NetUtil;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Asks Linux which process is at the other end of a loopback connection. AWS's runtime clients take only a host and a
 * port for the Runtime API, so they cannot authenticate with a secret.
 */
final class SocketOwners {
    private static final Path IPV4_TABLE = Path.of("/proc/net/tcp");
    private static final Path IPV6_TABLE = Path.of("/proc/net/tcp6");
    private static final int LOCAL_COLUMN = 1;
    private static final int REMOTE_COLUMN = 2;
    private static final int INODE_COLUMN = 9;

    /** The kernel's tables change while they are read, so one reading can miss a row. */
    private static final int READINGS = 3;

    private SocketOwners() {}

    static boolean canTell() {
        return Files.isReadable(IPV4_TABLE);
    }

    /** Whether the connection from the client to the server is held by a descendant of the process. It blocks. */
    static boolean isHeldUnder(ProcessHandle ancestor, SocketAddress client, SocketAddress server) {
        for (int reading = 0; reading < READINGS; reading++) {
            Optional<String> inode = inodeIn(IPV4_TABLE, "", client, server)
                    .or(() -> inodeIn(IPV6_TABLE, "0".repeat(16) + word(new byte[] {0, 0, -1, -1}), client, server));
            if (inode.isPresent()) {
                String socket = "socket:[" + inode.get() + "]";
                return ancestor.descendants().anyMatch(process -> holds(process, socket));
            }
        }
        return false;
    }

    /** @param prefix what the table writes before an IPv4 address */
    private static Optional<String> inodeIn(Path table, String prefix, SocketAddress client, SocketAddress server) {
        String local = prefix + written(client);
        String remote = prefix + written(server);
        try (Stream<String> rows = Files.lines(table)) {
            return rows.filter(row -> row.contains(local))
                    .map(row -> List.of(row.strip().split(" +")))
                    .filter(row -> row.get(LOCAL_COLUMN).equals(local)
                            && row.get(REMOTE_COLUMN).equals(remote))
                    .map(row -> row.get(INODE_COLUMN))
                    // A connection that has ended stays in the table for a while, with no inode.
                    .filter(inode -> !inode.equals("0"))
                    .findFirst();
        } catch (IOException | UncheckedIOException noSuchTable) {
            return Optional.empty();
        }
    }

    private static String written(SocketAddress address) {
        return word(NetUtil.createByteArrayFromIpAddressString(address.hostAddress()))
                + String.format(Locale.ROOT, ":%04X", address.port());
    }

    private static String word(byte[] fourBytes) {
        return String.format(
                Locale.ROOT,
                "%08X",
                ByteBuffer.wrap(fourBytes).order(ByteOrder.nativeOrder()).getInt());
    }

    private static boolean holds(ProcessHandle process, String socket) {
        try (Stream<Path> descriptors = Files.list(Path.of("/proc", Long.toString(process.pid()), "fd"))) {
            return descriptors.anyMatch(descriptor -> leadsTo(descriptor, socket));
        } catch (IOException | UncheckedIOException goneOrAnotherUsers) {
            return false;
        }
    }

    private static boolean leadsTo(Path descriptor, String socket) {
        try {
            return Files.readSymbolicLink(descriptor).toString().equals(socket);
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
