"""The page of `cbr-track casebase show`, in a real browser."""

import os
import shutil
import stat
import time
from pathlib import Path

import pytest
from made_up import SHIPPED, enrol, teach

from cbr_tracker_ros.cli.viewer import write_page
from cbr_tracker_ros.core.casebase.manager import Manager

MARKUP = "<img src=x onerror=alert(1)>&amp;"


@pytest.fixture
def page(tmp_path):
    manager = Manager()
    teach(manager, 0, [0, 1, 2])
    enrol(manager, MARKUP, 1)
    path = tmp_path / "page.html"
    path.touch(0o644)
    write_page(path, manager.contents.used({1002: 41}), Path(MARKUP))
    return path


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "disable-background-networking",
        "disable-component-update",
    ):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        session.set_window_size(1000, 1400)
        yield session


def test_the_page_is_the_owners_alone(page):
    assert stat.S_IMODE(page.stat().st_mode) == 0o600


def test_a_browser_shows_a_card_for_each_person(page, browser):
    browser.get(page.as_uri())

    def select(selector):
        return browser.find_elements("css selector", selector)

    assert [image.get_property("naturalWidth") for image in select("img")] == [128] + [64] * 12
    assert [caption.text for caption in select(".key b")] == ["key case 1004", "key case 1001"]
    assert select("figcaption")[2].text == "case 1002\ncluster 1001\nutility 42"
    assert select(".person h2")[0].text == select("p code")[0].text == MARKUP
    assert select(".person time")[0].text.startswith(time.strftime("%Y-"))
    assert len(select("td:first-child")) == SHIPPED
    assert not select("details img")[0].is_displayed()
    select("summary")[0].click()
    assert select("details img")[0].is_displayed()
