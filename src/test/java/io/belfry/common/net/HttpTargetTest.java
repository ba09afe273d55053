package io.belfry.common.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.model.InvalidDocumentException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpTargetTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            http://example.org,                     http,  example.org,      80,   example.org,      /
            HTTPS://Example.org:443?a=b,            https, example.org,      443,  example.org,      /?a=b
            http://web_hook_1:8080/a/../b//c#part,  http,  web_hook_1,       8080, web_hook_1:8080,  /a/../b//c
            http://[::1]:81/%2f?q={x}|%zz+&to=a@b,  http,  ::1,              81,   [::1]:81,         /%2f?q={x}|%zz+&to=a@b
            https://10.0.0.1:/,                     https, 10.0.0.1,         443,  10.0.0.1,         /
            http://bücher.de/é,                     http,  xn--bcher-kva.de, 80,   xn--bcher-kva.de, /%C3%A9
            """)
    void splitsAUrl(String url, String scheme, String host, int port, String authority, String path) {
        assertThat(HttpTarget.parse(url)).isEqualTo(new HttpTarget(scheme, host, port, authority, path, null, url));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            https://ann:secret@host/x,         ann,   secret,    https://ann:****@host/x
            https://a%40b:p%3A%2F+q@host:1/@,  a@b,   p:/+q,     https://a%40b:****@host:1/@
            https://ann:se@cr:et@host,         ann,   se@cr:et,  https://ann:****@host
            https://token@host,                token, '',        https://****@host
            https://token:@host,               token, '',        https://****@host
            """)
    void decodesCredentialsAndMasksThePassword(String url, String user, String password, String masked) {
        HttpTarget target = HttpTarget.parse(url);
        assertThat(target.credentials()).isEqualTo(new UrlCredentials(user, password));
        assertThat(target.masked()).isEqualTo(masked);
        assertThat(target).hasToString(masked);
    }

    @ParameterizedTest
    @CsvSource({
        "ftp://host, http://",
        "host/path, http://",
        "http://, host",
        "http://a..b, host",
        "http://a\\b/, host",
        "http://[::g]/, host",
        "http://[fe80::1%eth0]/, host",
        "http://::1/, port",
        "http://host:0, port",
        "http://host:65536, port",
        "http://u:secret/x@host, port",
        "http://u:secret%zz@host, percent",
        "http://u%0a:secret@host, control",
        "http://host/a b, spaces",
        "'http://host/\r\nX:y', control",
        "http://127.1/, IPv4",
        "http://010.0.0.1/, IPv4",
        "http://2130706433/, IPv4",
        "http://0x7f000001/, IPv4"
    })
    void refusesWithAReasonThatHoldsNoPassword(String url, String reason) {
        assertThatThrownBy(() -> HttpTarget.parse(url))
                .isInstanceOf(InvalidDocumentException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("secret");
    }

    @Test
    void copesWithAVeryLongUrl() {
        String path = "/a".repeat(200_000);
        assertThat(HttpTarget.parse("http://" + "@".repeat(200_000) + "host" + path)
                        .pathAndQuery())
                .isEqualTo(path);
    }
}
