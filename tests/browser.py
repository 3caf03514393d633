"""Opening a page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def opened(file, width=1160, **options):
    """Yields the page, and fails on any console error, dialog or request beyond the file's folder."""
    from playwright.sync_api import sync_playwright

    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=_QUIET, chromium_sandbox=os.getuid() != 0
        )
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: (problems.append("dialog"), dialog.dismiss()))
        allowed = (file.parent.as_uri(), "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(allowed) or problems.append(request.url))
        page.goto(file.as_uri())
        yield page
        browser.close()
    assert problems == []
