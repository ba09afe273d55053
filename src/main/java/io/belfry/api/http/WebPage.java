package io.belfry.api.http;

import io.vertx.core.http.HttpServerResponse;
import org.jspecify.annotations.Nullable;

/**
 * A page for a person who has followed a link in a mail.
 *
 * @param button null where nothing is left to do
 */
record WebPage(
        int status, String title, String text, @Nullable Button button) {
    private static final String LAYOUT = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>%1$s</title>
            <style>
            :root { color-scheme: light dark; font: 1.1rem/1.5 system-ui, sans-serif }
            main { max-width: 34rem; margin: 15vh auto; padding: 0 1.25rem; overflow-wrap: anywhere }
            h1 { line-height: 1.2 }
            button { font: inherit; padding: .6rem 1.4rem; border: 0; border-radius: .4rem; color: #fff; background: #1d5fbf; cursor: pointer }
            </style>
            <main>
            <h1>%1$s</h1>
            <p>%2$s</p>
            %3$s
            </main>
            </html>
            """;

    /** @param target relative, so that it also works behind a proxy that adds a path */
    record Button(String label, String target) {}

    @SuppressWarnings("InlineFormatString")
    void sendTo(HttpServerResponse response) {
        String form = button == null
                ? ""
                : "<form method=\"post\" action=\"" + escape(button.target) + "\"><button>" + escape(button.label)
                        + "</button></form>";
        response.setStatusCode(status)
                .putHeader("Content-Type", "text/html; charset=utf-8")
                .putHeader(
                        "Content-Security-Policy",
                        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
                .putHeader("Cache-Control", "no-store")
                .putHeader("Referrer-Policy", "no-referrer")
                .putHeader("X-Robots-Tag", "noindex")
                .end(LAYOUT.formatted(escape(title), escape(text), form));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }
}
