package dev.outboxcdc.cli.http;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The console's files, from the class path. */
final class Assets {

    private static final Map<String, String> MEDIA_TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    /** With no dot or escape in a folder's name, no path leads out of the console's folder. */
    private static final Pattern FILE = Pattern.compile("(?:/[a-z-]+){1,2}\\.([a-z]+)");

    private Assets() {}

    static Response at(String path) throws IOException {
        Matcher file = FILE.matcher(path.equals("/") ? "/index.html" : path);
        String mediaType = file.matches() ? MEDIA_TYPES.get(file.group(1)) : null;
        if (mediaType != null) {
            try (InputStream content = Assets.class.getResourceAsStream("console" + file.group())) {
                if (content != null) {
                    return Response.ok(mediaType, new String(content.readAllBytes(), UTF_8));
                }
            }
        }
        throw new HttpError(HTTP_NOT_FOUND, "There is no such page");
    }
}
