package io.belfry.broker.testing;

import io.belfry.broker.topic.Attempt;
import io.belfry.broker.topic.Dispatcher;
import io.belfry.broker.topic.Outcome;
import io.belfry.model.Clock;
import io.belfry.model.DeliveryForm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Stands for everything outside the server: answers each attempt by a script, and remembers it. */
public final class SimulatedEndpoints implements Dispatcher {
    public record Call(long at, String address, String text, Attempt attempt, Outcome outcome) {}

    private final Clock clock;
    private final List<Call> calls = new ArrayList<>();
    public final List<DeliveryForm.Style> confirmations = new ArrayList<>();
    /** From an endpoint's address to its answer, or to null for one that hangs. */
    public Function<String, Outcome> script = address -> Outcome.DELIVERED;

    public SimulatedEndpoints(Clock clock) {
        this.clock = clock;
    }

    @Override
    public void dispatch(Attempt attempt) {
        if (attempt.form().isConfirmation()) {
            confirmations.add(attempt.form().style());
            attempt.report().accept(Outcome.DELIVERED);
            return;
        }
        String address = attempt.subscription().endpoint().address();
        Outcome outcome = script.apply(address);
        calls.add(new Call(clock.monotonicMillis(), address, Simulation.textOf(attempt.body()), attempt, outcome));
        if (outcome != null) {
            attempt.report().accept(outcome);
        }
    }

    public List<Call> callsTo(String address) {
        return calls.stream().filter(call -> call.address.equals(address)).toList();
    }

    public List<String> deliveredTo(String address) {
        return callsTo(address).stream()
                .filter(call -> call.outcome instanceof Outcome.Delivered)
                .map(Call::text)
                .toList();
    }
}
