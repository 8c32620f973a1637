"""The browser that takes screenshots and prints the book."""

import shutil

from playwright.sync_api import Browser, Playwright


def launch_chromium(playwright: Playwright) -> Browser:
    """The system's Chromium, or else the one from `playwright install chromium`."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path)
