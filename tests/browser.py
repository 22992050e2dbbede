"""Fixtures for tests in headless Chromium."""

import shutil
import socket
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


# Not for the whole session: Playwright keeps an event loop running in the main thread.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def tab(browser):
    """A page that fails the test on an outside request, a script error or a blocked resource."""
    faults = []

    def requested(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(f"outside request: {request.url}")

    def logged(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("request", requested)
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page
    assert not faults


@contextmanager
def serving(app):
    """Runs an ASGI application on a free loopback port, and gives its address."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.02)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
