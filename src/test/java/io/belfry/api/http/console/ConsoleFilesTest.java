package io.belfry.api.http.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.server.ServerOptions;
import io.belfry.testing.PlainHttp;
import io.belfry.testing.ServedTest;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the console is served. These need no browser. */
class ConsoleFilesTest extends ServedTest {
    @Override
    protected ServerOptions.Mode mode() {
        return ServerOptions.Mode.DEV;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "main.js",
                "css/theme.css",
                "bell.svg",
                "vendor/sha256.js",
                "vendor/uplot.js",
                "vendor/uplot.css"
            })
    void servesEachFileUnderAStrictPolicyAndOnlyOnce(String name) {
        PlainHttp.Reply reply = get(name, Map.of());
        assertThat(reply.status()).isEqualTo(200);
        assertThat(reply.head())
                .contains("default-src 'none'", "frame-ancestors 'none'", "nosniff")
                .doesNotContain("unsafe-");

        Matcher tag = Pattern.compile("(?i)etag: (\\S+)").matcher(reply.head());
        assertThat(tag.find()).isTrue();
        assertThat(get(name, Map.of("If-None-Match", tag.group(1))).status()).isEqualTo(304);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"nothing.js", "api", "../simplelogger.properties", "../console/main.js", "%2e%2e/console/main.js"
            })
    void servesNothingElse(String name) {
        assertThat(get(name, Map.of()).status()).isEqualTo(404);
    }

    @Test
    void addsTheSlash() {
        assertThat(PlainHttp.get(server.url() + "/console").head())
                .contains("302")
                .containsIgnoringCase("location: console/");
    }

    @Test
    void leadsABrowserFromTheRootToTheConsoleAndNoOtherClient() {
        Map<String, String> browser = Map.of("Accept", "text/html,*/*");
        assertThat(PlainHttp.send("GET", server.url() + "/", browser, "").head())
                .containsIgnoringCase("location: console/");
        assertThat(PlainHttp.send("GET", server.url() + "/?Action=ListTopics", browser, "")
                        .status())
                .isEqualTo(200);
        assertThat(PlainHttp.get(server.url() + "/").status()).isEqualTo(404);
    }

    @Test
    void refusesForeignPagesUnderDev() {
        for (String name : List.of("", "server.json")) {
            assertThat(get(name, Map.of("Host", "rebound.example.org")).status())
                    .isEqualTo(403);
            assertThat(get(name, Map.of("Origin", "https://example.org")).status())
                    .isEqualTo(403);
        }
    }

    private PlainHttp.Reply get(String name, Map<String, String> headers) {
        return PlainHttp.send("GET", server.url() + "/console/" + name, headers, "");
    }
}
