# `make run` and `make test` install what they need first. Give the program arguments with
# `make run ARGS="view star"`.

.PHONY: run test lint web web-package serve web-test

# Where rustup puts cargo, for a shell that was opened before it did.
export PATH := $(PATH):$(HOME)/.cargo/bin

# Mesa complains at every start without this folder.
QUIETLY := XDG_RUNTIME_DIR=$${XDG_RUNTIME_DIR:-/tmp}
GALLERY := target/gallery.png
VECMORPH := cargo run --release --

run:
	@scripts/setup run
ifeq ($(ARGS)$(DISPLAY)$(WAYLAND_DISPLAY)$(shell uname),Linux)
	$(QUIETLY) $(VECMORPH) render --backend gpu --at 0.5 --size 1280x768 --background '#0d0f1c' -o $(GALLERY)
	@echo "There is no display, so the gallery is in $(abspath $(GALLERY))"
else
	$(VECMORPH) $(ARGS)
endif

test:
	@scripts/setup test
	$(QUIETLY) cargo test

lint:
	@scripts/setup run
	cargo fmt --check
	cargo fmt --check --manifest-path benches/peers/Cargo.toml
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo fmt --check --manifest-path web/rust/Cargo.toml
	cargo clippy --all-targets -- -D warnings
	scripts/features
	cargo check --all-features

web-package:
	@scripts/setup web
	web/build
	cd web && npm pack --silent

web: web-package
	web/build-app playground synth collage
	web/build-site

serve: web
	node web/serve.js

# The element is held against the native program. Building an example with it reuses the tests' crates.
web-test: web
	@scripts/setup web-test
	cargo build --bin vecmorph --example blob
	cd web/test && npm install --silent --no-package-lock && $(QUIETLY) node --test --test-concurrency=1 *.test.js
