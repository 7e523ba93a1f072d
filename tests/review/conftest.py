import os
import shutil
import time

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By


def start_chromium(root, download_directory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    options.enable_bidi = True
    flags = ["headless", "disable-background-networking", "disable-component-update", "no-first-run"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(download_directory)})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def start_firefox(root, download_directory):
    options, directory = webdriver.FirefoxOptions(), root / ".tools/firefox/bin"
    options.binary_location = shutil.which("firefox", path=directory / "FirefoxApp") or ""
    options.enable_bidi = True
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(download_directory))
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver", path=directory)))


class Page:
    def __init__(self, driver, download_directory):
        self.driver, self.download_directory = driver, download_directory

    def open(self, path, width=1280):
        self.driver.get("about:blank")
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": 800}
        )
        self.driver.get(path.resolve().as_uri())

    def find_all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def read_texts(self, selector):
        return [element.text for element in self.find_all(selector)]

    def scroll_to(self, selector, position=0):
        element = self.find_all(selector)[position]
        self.run_script("arguments[0].scrollIntoView({block: 'center'})", element)
        return element

    def click(self, selector, position=0):
        self.scroll_to(selector, position).click()

    def press(self, keys):
        ActionChains(self.driver).send_keys(keys).perform()

    def run_script(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def download_verdicts(self, target):
        path = self.download_directory / "verdicts.csv"
        self.click("#download")
        self.wait_until(lambda: list(self.download_directory.iterdir()) == [path] and path.stat().st_size)
        return shutil.move(path, target)


@pytest.fixture(scope="session", params=[start_chromium, start_firefox], ids=["chromium", "firefox"])
def browser(request, root, tmp_path_factory, closed_port):
    download_directory = tmp_path_factory.mktemp("downloads")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SE_OFFLINE", "true")  # `make browser` does the downloading
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        for name in ("http_proxy", "https_proxy"):
            patch.setenv(name, f"http://127.0.0.1:{closed_port}")
        driver = request.param(root, download_directory)
    with driver:
        yield Page(driver, download_directory)


@pytest.fixture
def page(browser):
    errors = []
    handler = browser.driver.script.add_javascript_error_handler(errors.append)
    yield browser
    browser.driver.script.remove_javascript_error_handler(handler)
    browser.run_script("localStorage.clear()")
    assert not errors
