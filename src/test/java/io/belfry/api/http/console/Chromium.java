package io.belfry.api.http.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The machine's Chromium, started once for all tests. It can reach loopback and nothing else. */
final class Chromium {
    /** A name for loopback that the browser does not take for one, so that it withholds WebCrypto. */
    static final String ELSEWHERE = "belfry.test";

    private static final double PATIENCE_MILLIS = 30_000;
    private static Browser browser;

    private Chromium() {}

    /** Skips the test if there is no browser, unless BELFRY_CHROMIUM names one. */
    static synchronized BrowserContext newProfile() {
        if (browser == null) {
            browser = launch(find());
        }
        BrowserContext profile = browser.newContext(new Browser.NewContextOptions().setViewportSize(1280, 860));
        profile.setDefaultTimeout(PATIENCE_MILLIS);
        return profile;
    }

    private static Path find() {
        String named = System.getenv("BELFRY_CHROMIUM");
        if (named != null) {
            return Path.of(named);
        }
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(folder -> Stream.of("chromium", "chromium-browser", "google-chrome")
                        .map(Path.of(folder)::resolve))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(Chromium::skip);
    }

    private static Path skip() {
        String reason = "Skipping a test of the console: there is no chromium on PATH, and BELFRY_CHROMIUM is not set.";
        // Maven puts System.err into a file, and shows no reason for a skip.
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8).println(reason);
        return Assumptions.abort(reason);
    }

    private static Browser launch(Path executable) {
        Playwright playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        Runtime.getRuntime().addShutdownHook(new Thread(playwright::close));
        PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
        return playwright
                .chromium()
                .launch(new BrowserType.LaunchOptions()
                        .setExecutablePath(executable)
                        .setArgs(List.of(
                                "--disable-gpu",
                                "--no-proxy-server",
                                "--host-resolver-rules=MAP " + ELSEWHERE
                                        + " 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")));
    }
}
