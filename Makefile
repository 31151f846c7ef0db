.PHONY: run test lint soak fuzz bench dist wasm test-tools

# `make run ARGS="~/src/app --max-preset read-only"`
run: wasm
	cargo run --release --locked -- $(ARGS)

# The browser tests use the binary that `cargo test` has built.
test: lint
	cargo test --locked
	npm --prefix e2e test

lint: wasm test-tools
	cargo fmt --all --check
	AMBIT_SKIP_CLIENT=1 cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --package ambit-frontend --target wasm32-unknown-unknown -- -D warnings
	npm --prefix e2e run lint

soak: wasm
	AMBIT_SOAK_KILLS=200 cargo test --locked --test it kills_at_random_moments -- --nocapture

# The property tests, with many more cases and a new seed.
fuzz: wasm
	PROPTEST_RNG_SEED=$$(date +%s) PROPTEST_CASES=$(or $(CASES),20000) cargo test --locked --lib

bench: target/release/ambit test-tools
	node e2e/bench/main.mjs $(ARGS)

dist: target/release/ambit
	scripts/dist

target/release/ambit: wasm
	cargo build --release --locked

wasm:
	@rustup target list --installed | grep -qx wasm32-unknown-unknown || rustup target add wasm32-unknown-unknown

test-tools: e2e/node_modules/.package-lock.json
	@scripts/install-test-tools

e2e/node_modules/.package-lock.json: e2e/package-lock.json
	npm --prefix e2e ci --no-audit --no-fund
