SHELL := bash
BIN := .venv/bin
# uv finds or downloads the Python that .python-version names. If uv is missing, it is installed in .tools.
UV := $(or $(shell command -v uv),$(CURDIR)/.tools/bin/uv)
INSTALL := "$(UV)" pip install --quiet --python $(BIN)/python --constraints constraints.txt
# Written last, so that an interrupted or failed set-up starts again from an empty environment.
STAMP := .venv/installed-$(firstword $(shell cat .python-version pyproject.toml *.txt | cksum))

.PHONY: quick test lint install browser docs constraints

quick: install
	$(BIN)/python reproduce/table1.py --quick --overwrite

test: install browser
	$(BIN)/python -m pytest

# pyenv's python3 refuses to start in this directory while the version in .python-version is missing.
install:
	@"$(UV)" --version &>/dev/null || (set -x; cd / && python3 -m venv --clear "$(CURDIR)/.tools" \
	    && "$(CURDIR)/.tools/bin/python" -m pip install --quiet uv)
	@test -e $(STAMP) -a -x $(BIN)/python || (set -x; rm -rf .venv && "$(UV)" venv --quiet --seed .venv \
	    && $(INSTALL) --requirements requirements.txt && touch $(STAMP))

# The report's tests drive Chromium and Firefox. Selenium downloads whichever the package managers do not provide.
DOWNLOAD_BROWSER := SE_AVOID_STATS=true $(BIN)/python -c "import sys; from selenium.webdriver.common.selenium_manager \
    import SeleniumManager; SeleniumManager().binary_paths(['--browser', sys.argv[1]])"
browser: install
	@chromedriver --version &>/dev/null \
	    || (test -w /var/lib/dpkg && apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
	        apt-get install -y -qq chromium chromium-driver >/dev/null && chromedriver --version) \
	    || $(DOWNLOAD_BROWSER) chrome
	@.tools/firefox/bin/geckodriver --version &>/dev/null \
	    || (command -v micromamba >/dev/null && rm -rf .tools/firefox \
	        && micromamba create -q -y -p "$(CURDIR)/.tools/firefox" -c conda-forge firefox geckodriver >/dev/null) \
	    || $(DOWNLOAD_BROWSER) firefox

# mypy and import-linter do not follow an editable install, so they read a built copy.
# The diff finds any file that the wheel lacks.
lint: install
	$(INSTALL) --editable ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build
	$(INSTALL) --no-deps --no-cache --target build/site .
	cd build/site && ../../$(BIN)/mypy --config-file ../../pyproject.toml icl
	cd build/site && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache
	diff <(git ls-files icl models baselines reproduce | sed -E '/^icl/! s|^|icl/|' | sort) \
	     <(cd build/site && find icl -type f ! -name '*.pyc' | sort)

docs: install
	$(BIN)/python docs/update.py

constraints: install
	{ echo "# The tested versions. \`make constraints\` regenerates this file."; \
	  "$(UV)" pip compile --quiet --all-extras --no-header --no-annotate pyproject.toml; } > constraints.new
	mv constraints.new constraints.txt
