PYTHON ?= python3
VENV := .venv
RUN := $(VENV)/bin/python -m
INSTALL := $(RUN) pip install -q --no-build-isolation --no-deps -e .
# Python cannot load a sanitized library, so the tests on ns-3's bindings stay out.
TESTS ?= tests/bridge tests/ns3_scenarios --ignore tests/ns3_scenarios/test_bindings.py
# If this Python has a torch already, the environment uses it.
SHARE_TORCH = $(shell $(PYTHON) -c 'import importlib.util as u; print("--system-site-packages" * bool(u.find_spec("torch")))')
DEMO := runs/demo-$(shell date +%Y%m%d-%H%M%S)
CPP := $(shell find bridge ns3_scenarios netduel/templates examples tests benchmarks -name '*.cc' -o -name '*.h' -o -name '*.cpp')

.PHONY: demo docs test test-long lint format build sanitize site

demo: $(VENV)/.built
	$(RUN) netduel campaign examples/demo.toml --out $(DEMO)
	$(RUN) netduel report $(DEMO)

# The manual as a site, in build/site. A broken link fails the build.
docs: build
	$(VENV)/bin/python scripts/write_reference.py
	@$(MAKE) --no-print-directory site

site: build
	rm -rf build/manual && mkdir -p build/manual
	cp -r *.md LICENSE CITATION.cff docs examples build/manual
	$(RUN) mkdocs build

test: lint build site
	$(RUN) pytest -n 2 --dist loadfile

# The slow and the statistical checks.
test-long: build
	$(RUN) pytest -n 2 -m long

# The bridge's and the scenarios' tests under AddressSanitizer and UBSan. ns-3 itself leaks by design at exit.
sanitize: $(VENV)/.dev
	rm -f $(VENV)/.built
	$(INSTALL) --config-settings=build-dir=build/sanitize \
		--config-settings=cmake.define.NETDUEL_DEVELOP=ON --config-settings=cmake.define.NETDUEL_SANITIZE=ON
	ASAN_OPTIONS=detect_leaks=0 $(RUN) pytest $(TESTS)

lint: $(VENV)/.dev
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	@$(VENV)/bin/clang-format --dry-run --Werror $(CPP)
	$(VENV)/bin/python $(VENV)/bin/lint-imports

format: $(VENV)/.dev
	$(RUN) ruff format .
	$(RUN) ruff check --fix .
	@$(VENV)/bin/clang-format -i $(CPP)

# The package with its development tools and the programs that tests and benchmarks use.
build: $(VENV)/.dev
	@$(MAKE) --no-print-directory $(VENV)/.built

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) scripts/check_platform.py
	test -x $(VENV)/bin/python || $(PYTHON) -m venv $(VENV) $(SHARE_TORCH)
	@echo "Installing ns-3 and torch. This takes a few minutes, once."
	$(VENV)/bin/python scripts/install_torch.py $(TORCH_INDEX)
	$(RUN) pip install -q tomli cmake ninja
	$(VENV)/bin/python scripts/requirements.py | xargs $(RUN) pip install -q
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(VENV)/bin/python scripts/requirements.py dev | xargs $(RUN) pip install -q
	touch $@
	rm -f $(VENV)/.built

$(VENV)/.built: $(VENV)/.installed CMakeLists.txt $(wildcard cmake/*) $(CPP)
	@echo "Compiling the scenarios..."
	$(INSTALL) --config-settings=build-dir=build \
		--config-settings=cmake.define.NETDUEL_DEVELOP=$$(test -e $(VENV)/.dev && echo ON || echo OFF) \
		--config-settings=cmake.define.NETDUEL_WERROR=$(if $(CI),ON,OFF)
	touch $@
