package dev.outboxcdc.system.security;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.utils.SecurityUtils;

/** The grants, ACLs and settings that the manual gives. */
final class SecurityPage {

    private static final Pattern ACL = Pattern.compile("(?m)^\\| `(\\w+)` \\| (\\w+) \\| (Topic|Group) \\| `([^`]+)` ");

    private final String text;

    SecurityPage() throws IOException {
        text = Files.readString(Path.of(System.getProperty("project.root"), "docs", "security.md"));
    }

    String sql(String heading) {
        return block("sql", "### " + heading);
    }

    Config settings(Map<String, String> environment) {
        return ConfigFactory.parseString(block("hocon", "## TLS and SASL"))
                .resolveWith(ConfigFactory.parseMap(environment));
    }

    List<AclBinding> acls() {
        return ACL.matcher(text)
                .results()
                .map(row -> allow(row.group(1), row.group(2), row.group(3), row.group(4)))
                .toList();
    }

    static AclBinding allow(String user, String operation, String resource, String name) {
        return new AclBinding(
                new ResourcePattern(
                        SecurityUtils.resourceType(resource),
                        name,
                        resource.equals("Topic") ? PatternType.PREFIXED : PatternType.LITERAL),
                new AccessControlEntry(
                        "User:" + user, "*", SecurityUtils.operation(operation), AclPermissionType.ALLOW));
    }

    private String block(String language, String heading) {
        Matcher block = Pattern.compile("(?s)\n" + heading + "\n[^#]*?```" + language + "\n(.*?)```")
                .matcher(text);
        if (!block.find()) {
            throw new AssertionError("There is no " + language + " block under " + heading);
        }
        return block.group(1);
    }
}
