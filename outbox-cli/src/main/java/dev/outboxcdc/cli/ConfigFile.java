package dev.outboxcdc.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** Reads the file of {@code --config}, refusing what HOCON would pass over in silence. */
final class ConfigFile {

    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_INCLUDE_DEPTH = 10;

    private ConfigFile() {}

    static Config read(Path file) {
        Config config = parse(file, 0);
        Set<String> sections = config.root().keySet();
        // Other sections are let be: the file may be an application's, or define values for substitutions.
        for (String section : sections) {
            if (!section.equals("outbox")
                    && Spelling.nearest(section, List.of("outbox"), 2).isPresent()) {
                throw Failure.wrongUse(file + ": there is no section \"" + section + "\". Did you mean \"outbox\"?");
            }
        }
        if (!sections.contains("outbox")) {
            throw Failure.wrongUse(
                    file + ": there are no settings for this command. They stand inside outbox { ... }.");
        }
        return config;
    }

    private static Config parse(Path file, int depth) {
        try {
            return ConfigFactory.parseString(
                    text(file),
                    ConfigParseOptions.defaults()
                            .setOriginDescription(file.toString())
                            .setIncluder(new Includer(file, depth)));
        } catch (ConfigException.Parse | ConfigException.BadPath e) {
            // The parser's own message quotes the text, which is most often a password that lacks its quotes.
            throw Failure.wrongUse(
                    (e.origin() == null ? file : file + ", line " + e.origin().lineNumber())
                            + ": this is not valid HOCON. Check that the braces and quotes up to here are paired, and put"
                            + " \"double quotes\" around a URL, a host:port and a password.");
        } catch (StackOverflowError e) {
            throw Failure.wrongUse(file + ": its sections are nested too deeply.");
        }
    }

    private static String text(Path file) {
        try (InputStream in = new FileInputStream(file.toFile())) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw Failure.wrongUse(file + ": a configuration file may have at most 1 MiB.");
            }
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    // HOCON knows only LF, so a comment that ends in a CR would swallow the rest of the file.
                    .replaceAll("\r\n?", "\n");
        } catch (CharacterCodingException e) {
            throw Failure.wrongUse(file + ": this is not UTF-8. Save the file with that encoding.");
        } catch (IOException e) {
            throw Failure.wrongUse("Cannot read the configuration file " + e.getMessage());
        }
    }

    /** Reads {@code include "other.conf"} from beside the including file, and by the same rules. */
    private record Includer(Path file, int depth) implements ConfigIncluder {

        @Override
        public ConfigIncluder withFallback(ConfigIncluder fallback) {
            return this;
        }

        @Override
        public ConfigObject include(ConfigIncludeContext context, String name) {
            if (depth == MAX_INCLUDE_DEPTH) {
                throw Failure.wrongUse(file + ": files include each other more than " + MAX_INCLUDE_DEPTH + " deep.");
            }
            return parse(file.resolveSibling(name), depth + 1).root();
        }
    }
}
