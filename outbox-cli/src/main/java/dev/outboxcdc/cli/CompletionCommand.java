package dev.outboxcdc.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(name = "completion", header = "Print the completion script for bash and zsh.", footer = """

                Examples:
                  source <(outbox completion)
                  outbox completion > ~/.local/share/bash-completion/completions/outbox""")
final class CompletionCommand extends Subcommand implements Runnable {

    @Override
    public void run() {
        output().script("bash", AutoComplete.bash("outbox", spec().root().commandLine()));
    }
}
