"""The review page in a real browser."""

from contextlib import contextmanager

from support.labelling import serving


@contextmanager
def opened(browser, folder, rater="Ann"):
    with serving(folder) as (process, address), browser.new_context() as context:
        page, faults, requests = context.new_page(), [], []
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.fill("#name", rater)
        press(page, "Enter", "next")
        yield page, process
        assert not faults and all(url.startswith(address.partition("?")[0]) for url in requests)


@contextmanager
def settled(page, route="next"):
    with page.expect_response(f"**/api/{route}"):
        yield
    page.wait_for_selector("body[aria-busy=false]:not(:has(.settling))")


def press(page, key, route="next"):
    with settled(page, route):
        page.keyboard.press(key)


def browse(page, words):
    page.click("nav >> text=Browse")
    page.wait_for_selector("#results .row")
    with page.expect_response("**/api/search"):
        page.fill("#search", words)
