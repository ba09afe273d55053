package io.belfry.junit;

import io.belfry.embedded.Belfry;
import io.belfry.embedded.BelfryOptions;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a test class a server, and resets it before each test. A parameter of a test, constructor or lifecycle method
 * may be the {@link Belfry}, or an SDK client of a service that it has.
 *
 * <pre>{@code
 * @ExtendWith(BelfryExtension.class)
 * class OrdersTest {
 *     @Test
 *     void ships(SqsClient sqs, Belfry belfry) {}
 * }
 * }</pre>
 */
public final class BelfryExtension
        implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {
    /**
     * Clients are matched by name, because the user may not have their classes. Other services are left to other
     * extensions.
     */
    private static final Pattern CLIENT = Pattern.compile(
            "software\\.amazon\\.awssdk\\.services\\.(sns|sqs|sts|cloudwatch|cloudwatchlogs)\\.\\w+Client");

    private final BelfryOptions options;
    private final boolean resets;
    /** Tests that share a server take turns, even where JUnit runs them in parallel. */
    private final ReentrantLock turn = new ReentrantLock();
    /**
     * The test classes and tests that have started and not ended. It is a set and not a count, because JUnit may report
     * an end without having reported the start.
     */
    private final Set<String> users = new HashSet<>();

    private @Nullable Belfry belfry;

    public BelfryExtension() {
        this(Belfry.options());
    }

    /** For a static field with {@code @RegisterExtension}. */
    public BelfryExtension(BelfryOptions options) {
        this(options, true);
    }

    private BelfryExtension(BelfryOptions options, boolean resets) {
        this.options = options;
        this.resets = resets;
    }

    /**
     * Returns an extension that never resets its server. Use it with a data folder, or to keep what {@code @BeforeAll}
     * sets up.
     */
    public BelfryExtension withoutReset() {
        return new BelfryExtension(options, false);
    }

    /** The server, which is started when it is first needed. */
    public synchronized Belfry belfry() {
        if (belfry == null) {
            belfry = options.start();
        }
        return belfry;
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        enter(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        enter(context);
        turn.lock();
        // Reset before the first test too, or what a test finds would depend on the order of the tests.
        if (resets) {
            belfry().reset();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (turn.isHeldByCurrentThread()) {
            turn.unlock();
        }
        leave(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        leave(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Belfry.class || CLIENT.matcher(type.getName()).matches();
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Belfry.class ? belfry() : belfry().client(type.asSubclass(AutoCloseable.class));
    }

    private synchronized void enter(ExtensionContext context) {
        users.add(context.getUniqueId());
    }

    private synchronized void leave(ExtensionContext context) {
        users.remove(context.getUniqueId());
        if (users.isEmpty() && belfry != null) {
            belfry.close();
            belfry = null;
        }
    }
}
