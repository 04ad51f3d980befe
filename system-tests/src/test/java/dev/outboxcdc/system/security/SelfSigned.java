package dev.outboxcdc.system.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outboxcdc.testkit.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A certificate for the loopback address, in the forms that Kafka and PostgreSQL read. */
record SelfSigned(Path keyStore, Path certificate, String privateKey) {

    static final String PASSWORD = "changeit";

    static SelfSigned create(Path folder, String name) throws Exception {
        Path store = folder.resolve(name + ".p12");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", store.toString()));
        command.addAll(List.of(
                ("-genkeypair -alias server -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1,dns:localhost -storepass "
                                + PASSWORD)
                        .split(" ")));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        return new SelfSigned(
                store,
                Files.writeString(
                        folder.resolve(name + ".crt"),
                        pem("CERTIFICATE", keys.getCertificate("server").getEncoded())),
                pem("PRIVATE KEY", keys.getKey("server", PASSWORD.toCharArray()).getEncoded()));
    }

    /** Restarts the server so that it takes nothing but TLS. */
    void secure(LocalPostgres postgres) throws IOException {
        postgres.stop();
        Path data = postgres.dataFolder();
        Map<String, String> files = Map.of(
                "server.crt",
                Files.readString(certificate),
                "server.key",
                privateKey,
                "postgresql.auto.conf",
                "ssl = on\n",
                "pg_hba.conf",
                "hostssl all all 127.0.0.1/32 scram-sha-256\n");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Path path = Files.writeString(data.resolve(file.getKey()), file.getValue());
            Files.setOwner(path, Files.getOwner(data));
            Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        }
        postgres.start();
    }

    private static String pem(String label, byte[] bytes) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes));
    }
}
