package dev.outboxcdc.cli.http;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decides whom to answer. Listening on loopback is not enough: any page in an operator's browser can reach it. */
final class Guard {

    /** A name, an IPv4 address, or an IPv6 address in brackets. */
    static final String HOST_NAME = "[a-z0-9._-]+|\\[[0-9a-f.]*:[0-9a-f:.]+]";

    private static final Pattern HOST_HEADER = Pattern.compile("(" + HOST_NAME + ")(?::[0-9]{1,5})?");
    private static final Set<String> LOOPBACK_NAMES = Set.of("localhost", "127.0.0.1", "[::1]");
    private static final Set<String> OWN_FETCH_SITES = Set.of("", "none", "same-origin");
    private static final String BEARER = "Bearer ";

    private final HttpSettings settings;

    Guard(HttpSettings settings) {
        this.settings = settings;
    }

    /** Once health and metrics are exposed, probes and scrapers may call the relay by any name. */
    void admitToMonitoring(Request request) {
        if (!settings.exposed()) {
            requireOwnHost(request);
        }
        requireOwnSite(request);
    }

    /** The console's files hold no data, and ask for the token themselves. */
    void admitToPage(Request request) {
        requireOwnHost(request);
        requireOwnSite(request);
    }

    void admitToApi(Request request) {
        admitToPage(request);
        Token token = settings.token();
        String authorization = request.header("Authorization");
        boolean bearer = authorization.regionMatches(true, 0, BEARER, 0, BEARER.length());
        if (token != null && !(bearer && token.matches(authorization.substring(BEARER.length())))) {
            throw new HttpError(HTTP_UNAUTHORIZED, "Send the relay's token in the header Authorization: Bearer TOKEN");
        }
    }

    /** Stops a site that has pointed its own name at this machine. The port is free, since tunnels change it. */
    private void requireOwnHost(Request request) {
        Matcher host = HOST_HEADER.matcher(request.header("Host").toLowerCase(Locale.ROOT));
        if (!host.matches() || !isOwn(host.group(1), request.localAddress())) {
            throw new HttpError(
                    HTTP_FORBIDDEN,
                    "The relay does not answer to this host name. Use localhost, or add the name to"
                            + " OUTBOX_HTTP_ALLOWED_HOSTS (outbox.http.allowed-hosts)");
        }
    }

    private boolean isOwn(String name, InetAddress local) {
        if (LOOPBACK_NAMES.contains(name)
                || settings.allowedHosts().contains(name)
                || name.equalsIgnoreCase(settings.address().getHostString())) {
            return true;
        }
        try {
            // An IPv6 address has many spellings. In brackets it is parsed, and never looked up.
            return name.startsWith("[")
                    ? InetAddress.getByName(name).equals(local)
                    : name.equals(local.getHostAddress());
        } catch (UnknownHostException e) {
            return false;
        }
    }

    private static void requireOwnSite(Request request) {
        String origin = request.header("Origin");
        String host = request.header("Host");
        boolean ownOrigin = origin.isEmpty()
                || origin.equalsIgnoreCase("http://" + host)
                || origin.equalsIgnoreCase("https://" + host);
        // A link from an alert or a dashboard may open the console, which tells the linking site nothing.
        boolean followedLink =
                request.path().equals("/") && request.header("Sec-Fetch-Dest").equals("document");
        if (!ownOrigin || !(followedLink || OWN_FETCH_SITES.contains(request.header("Sec-Fetch-Site")))) {
            throw new HttpError(HTTP_FORBIDDEN, "The relay refuses requests that another site makes");
        }
    }
}
