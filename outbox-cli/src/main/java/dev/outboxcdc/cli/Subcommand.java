package dev.outboxcdc.cli;

import dev.outboxcdc.cli.output.Output;
import dev.outboxcdc.relay.operations.Operations;
import dev.outboxcdc.relay.operations.Outcome;
import dev.outboxcdc.relay.operations.Progress;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every subcommand has at hand. */
abstract class Subcommand {

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    final Configuration configuration() {
        return root().configuration();
    }

    final Output output() {
        return root().output();
    }

    final StopSignal stop() {
        return root().stop();
    }

    final Progress progress() {
        return new ProgressLines(output(), stop(), System::nanoTime);
    }

    /** Makes a call that needs PostgreSQL alone. */
    final <T> T ask(Function<Operations, T> call) {
        try (Operations operations = Operations.open(configuration().withoutKafka())) {
            return call.apply(operations);
        }
    }

    final <T> T askWithKafka(Function<Operations, T> call) {
        try (Operations operations = Operations.open(configuration().withKafka())) {
            return call.apply(operations);
        }
    }

    final void print(Outcome outcome) {
        output().result(outcome, page -> page.line(outcome.message()));
    }

    /** Says so if a listing may have been cut short. */
    final void noteIfFull(List<?> items, int limit, String howToGoOn) {
        if (items.size() == limit) {
            output().notice("The list stops at " + limit + ". " + howToGoOn);
        }
    }

    static void requireOneOf(String choices, boolean... given) {
        if (IntStream.range(0, given.length).filter(i -> given[i]).count() != 1) {
            throw Failure.wrongUse("Give exactly one of " + choices + ".");
        }
    }

    static int exitStatus(boolean fine) {
        return fine ? 0 : Failure.PROBLEM;
    }

    private OutboxCommand root() {
        return (OutboxCommand) spec.root().userObject();
    }
}
