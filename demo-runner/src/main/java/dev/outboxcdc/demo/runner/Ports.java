package dev.outboxcdc.demo.runner;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.stream.IntStream;

/** The loopback ports of the order service, the warehouse and the relay's console. */
record Ports(int orders, int warehouse, int console) {
    static final String HOST = "127.0.0.1";

    Ports {
        if (IntStream.of(orders, warehouse, console).distinct().count() < 3) {
            throw new IllegalArgumentException(
                    "DEMO_ORDERS_PORT, DEMO_WAREHOUSE_PORT and DEMO_CONSOLE_PORT must differ");
        }
    }

    /** Tries each port, so that one which is taken is reported before anything has been started. */
    static Ports from(Map<String, String> environment) {
        return new Ports(
                freePort(environment, "DEMO_ORDERS_PORT", "8080"),
                freePort(environment, "DEMO_WAREHOUSE_PORT", "8081"),
                freePort(environment, "DEMO_CONSOLE_PORT", "8090"));
    }

    private static int freePort(Map<String, String> environment, String variable, String usual) {
        String given = environment.getOrDefault(variable, "").strip();
        String text = given.isEmpty() ? usual : given;
        if (!text.matches("[1-9][0-9]{0,4}") || Integer.parseInt(text) > 65_535) {
            throw new IllegalArgumentException(variable + " must be a port from 1 to 65535, not '" + text + "'");
        }
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(text)));
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "Cannot listen on port %s: %s. Set %s to another.".formatted(text, e.getMessage(), variable), e);
        }
    }
}
