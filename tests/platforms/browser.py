"""browser.py probe|game FOLDER SCREENSHOTS: opens an export in Chromium, and prints its console."""

import functools
import http.server
import pathlib
import shutil
import sys
import threading

from playwright.sync_api import Page, sync_playwright

SOFTWARE_DRAWING = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
LOADING_MS = 200_000


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_arguments: object) -> None:
        pass


def serve(folder: str) -> str:
    handler = functools.partial(QuietHandler, directory=folder)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/index.html"


def wait_frames(page: Page, count: int) -> None:
    """Waits for frames and not for seconds, because software rendering has no fixed speed."""
    for _ in range(count):
        page.evaluate("new Promise(requestAnimationFrame)")


def press(page: Page, key: str, frames: int = 3) -> None:
    page.keyboard.down(key)
    wait_frames(page, frames)
    page.keyboard.up(key)
    wait_frames(page, 3)


def is_still(page: Page) -> bool:
    before = page.screenshot()
    wait_frames(page, 3)
    return page.screenshot() == before


def play(page: Page, screenshots: pathlib.Path) -> None:
    page.wait_for_selector("#status", state="detached")
    wait_frames(page, 5)
    page.screenshot(path=screenshots / "start.png")
    press(page, "Enter")
    # The pause comes first, because a player who has been caught cannot pause.
    press(page, "Escape")
    page.screenshot(path=screenshots / "paused.png")
    assert is_still(page), "Escape did not pause the game"
    press(page, "Escape")
    page.mouse.move(600, 150)
    page.mouse.down()
    press(page, "d", 20)
    press(page, "Space", 10)
    page.screenshot(path=screenshots / "playing.png")
    page.mouse.up()
    assert not is_still(page), "the game does not move"


def main(script: str, folder: str, screenshots: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=SOFTWARE_DRAWING
        )
        page = browser.new_page(viewport={"width": 854, "height": 480})
        page.set_default_timeout(LOADING_MS)
        page.on("console", lambda message: print(message.text, flush=True))
        page.on("pageerror", lambda error: print(f"ERROR: {error}", flush=True))
        if script == "probe":
            with page.expect_console_message(lambda message: message.text.startswith("timed")):
                page.goto(serve(folder))
        else:
            page.goto(serve(folder))
            play(page, pathlib.Path(screenshots))
        browser.close()


main(*sys.argv[1:])
