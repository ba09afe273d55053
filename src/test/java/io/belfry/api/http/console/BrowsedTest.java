package io.belfry.api.http.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import io.belfry.api.admin.AdministeredTest;
import io.belfry.server.ServerOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/** Each test has a tab of its own, and fails if a script throws or the content security policy is broken. */
abstract class BrowsedTest extends AdministeredTest {
    protected static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

    protected BrowserContext profile;
    protected Page tab;
    private final List<String> faults = new ArrayList<>();

    @Override
    protected ServerOptions.Mode mode() {
        return ServerOptions.Mode.DEV;
    }

    @BeforeEach
    void openTab() {
        faults.clear();
        profile = Chromium.newProfile();
        tab = profile.newPage();
        tab.onPageError(faults::add);
        tab.onConsoleMessage(message -> {
            // The browser also logs each refusal by the server, which the page deals with.
            if (message.type().equals("error") && !message.text().startsWith("Failed to load resource")) {
                faults.add(message.text());
            }
        });
    }

    @AfterEach
    void closeTab(TestInfo test) {
        if (profile != null) {
            screenshot(test.getTestMethod().orElseThrow().getName());
            profile.close();
        }
        assertThat(faults).isEmpty();
    }

    protected void visit(String page) {
        tab.navigate(server.url() + "/console/#/" + page);
    }

    protected static LocatorAssertions expect(Locator found) {
        return PlaywrightAssertions.assertThat(found);
    }

    protected Locator card(String title) {
        return tab.getByRole(
                AriaRole.REGION, new Page.GetByRoleOptions().setName(title).setExact(true));
    }

    protected Locator dialog() {
        return tab.getByRole(AriaRole.DIALOG);
    }

    protected Locator field(String label) {
        return tab.getByLabel(label, new Page.GetByLabelOptions().setExact(true))
                .last();
    }

    protected void press(String button) {
        tab.getByRole(
                        AriaRole.BUTTON,
                        new Page.GetByRoleOptions().setName(button).setExact(true))
                .last()
                .click();
    }

    /** Presses the button, fills in the dialog from labels and values in turn, and sends it. */
    protected void submit(String button, String... values) {
        press(button);
        for (int i = 0; i < values.length; i += 2) {
            dialog().getByLabel(values[i], new Locator.GetByLabelOptions().setExact(true))
                    .fill(values[i + 1]);
        }
        dialog().locator("button").last().click();
        expect(tab.locator("dialog")).hasCount(0);
    }

    protected void screenshot(String name) {
        tab.screenshot(
                new Page.ScreenshotOptions().setFullPage(true).setPath(Path.of("target", "console", name + ".png")));
    }

    protected void signIn(String id, String secret) {
        field("Access key id").fill(id);
        field("Secret access key").fill(secret);
        tab.keyboard().press("Enter");
    }
}
