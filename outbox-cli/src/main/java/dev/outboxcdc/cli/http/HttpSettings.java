package dev.outboxcdc.cli.http;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueType;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The checked keys under {@code outbox.http}. */
record HttpSettings(
        InetSocketAddress address,
        boolean console,
        @Nullable Token token,
        Set<String> allowedHosts) {

    private static final String SECTION = "outbox.http.";

    /** Refuses settings that would open the console to other machines without a token. */
    static HttpSettings read(Config config) {
        HttpSettings settings = new HttpSettings(
                new InetSocketAddress(host(config), port(config)),
                console(config),
                token(config),
                allowedHosts(config));
        if (settings.console && settings.token == null && (settings.exposed() || !settings.allowedHosts.isEmpty())) {
            throw refusal(
                    config,
                    settings.exposed() ? "host" : "allowed-hosts",
                    "this would open the console to other machines. Protect it with OUTBOX_HTTP_TOKEN"
                            + " (outbox.http.token), or serve only health and metrics with OUTBOX_HTTP_CONSOLE=false"
                            + " (outbox.http.console)");
        }
        return settings;
    }

    /** Whether other machines can connect. */
    boolean exposed() {
        return !address.getAddress().isLoopbackAddress();
    }

    private static InetAddress host(Config config) {
        try {
            return InetAddress.getByName(text(config, "host"));
        } catch (UnknownHostException e) {
            throw refusal(config, "host", "must be a name or an address of this machine, without a port");
        }
    }

    private static int port(Config config) {
        String text = text(config, "port");
        if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > 65_535) {
            throw refusal(config, "port", "must be a port from 0 to 65535");
        }
        return Integer.parseInt(text);
    }

    private static boolean console(Config config) {
        return switch (text(config, "console").toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw refusal(config, "console", "must be true or false");
        };
    }

    private static @Nullable Token token(Config config) {
        String text = text(config, "token");
        if (text.isEmpty()) {
            return null;
        }
        if (!text.matches("[!-~]{16,1024}")) {
            throw refusal(config, "token", "must be 16 to 1024 ASCII characters without spaces");
        }
        return new Token(text);
    }

    private static Set<String> allowedHosts(Config config) {
        Set<String> names = Arrays.stream(text(config, "allowed-hosts").split(","))
                .map(name -> name.strip().toLowerCase(Locale.ROOT))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
        if (!names.stream().allMatch(name -> name.matches(Guard.HOST_NAME))) {
            throw refusal(config, "allowed-hosts", "must be names such as relay.example.com, without scheme or port");
        }
        return names;
    }

    /** Reads a list as it would be written in an environment variable, and null as empty. */
    private static String text(Config config, String key) {
        String path = SECTION + key;
        if (!config.hasPath(path)) {
            return "";
        }
        return config.getValue(path).valueType() == ConfigValueType.LIST
                ? String.join(",", config.getStringList(path))
                : config.getString(path).strip();
    }

    private static ConfigException refusal(Config config, String key, String complaint) {
        String path = SECTION + key;
        return new ConfigException.BadValue(
                config.hasPath(path) ? config.getValue(path).origin() : config.origin(), path, complaint);
    }
}
