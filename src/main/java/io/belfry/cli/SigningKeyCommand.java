package io.belfry.cli;

import io.belfry.api.admin.SigningKeyAction;
import io.belfry.cli.client.Session;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "signing-key",
        description = "Manages the keys that sign envelopes.",
        subcommands = {SigningKeyCommand.Show.class, SigningKeyCommand.Rotate.class, SigningKeyCommand.Revoke.class})
final class SigningKeyCommand {
    private abstract static class Listing extends AdminCommand {
        abstract SigningKeyAction.Listing ask(Session server);

        @Override
        final int run(Session server) {
            SigningKeyAction.Listing listing = ask(server);
            options.print(
                    listing,
                    () -> Terminal.table(
                            List.of("ID", "STATE", "SINCE", "NAME", "CERTIFICATE"),
                            listing.keys(),
                            key -> List.of(
                                    key.id(),
                                    key.current() ? "current" : "retired",
                                    key.since(),
                                    key.certificateName(),
                                    key.certificateUrl())));
            return 0;
        }
    }

    @Command(name = "list", description = "Lists the keys whose certificates are served.")
    static final class Show extends Listing {
        @Override
        SigningKeyAction.Listing ask(Session server) {
            return server.admin(SigningKeyAction.LIST.operation(), new SigningKeyAction.Nothing());
        }
    }

    @Command(name = "rotate", description = "Signs new messages with a new key. Earlier ones stay verifiable.")
    static final class Rotate extends Listing {
        @Override
        SigningKeyAction.Listing ask(Session server) {
            return server.admin(SigningKeyAction.ROTATE.operation(), new SigningKeyAction.Nothing());
        }
    }

    @Command(
            name = "revoke",
            description =
                    "Deletes a retired key for good. Envelopes that have left with its signature no longer verify.")
    static final class Revoke extends Listing {
        @Parameters(paramLabel = "ID", description = "The key, as 'list' shows it.")
        String id = "";

        @Override
        SigningKeyAction.Listing ask(Session server) {
            return server.admin(SigningKeyAction.REVOKE.operation(), new SigningKeyAction.Choice(id));
        }
    }
}
