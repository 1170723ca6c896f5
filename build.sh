#!/usr/bin/env bash
# Builds, serves and tests Orbweft. It needs Rust and Node.js, and installs or names whatever else is missing.
#
#   ./build.sh                       the npm package in dist/, and the playground in site/
#   ./build.sh serve                 the same, then serves the playground on http://127.0.0.1:8080 (or PORT)
#   ./build.sh test [PART [FILTER]]  every test, or one part: native, release, wasm, page or package
#   ./build.sh lint                  rustfmt, clippy, rustdoc, Prettier, tsc and ESLint
#
# QUICK=1 leaves the wasm unoptimised. With ORBWEFT_DATA set, the tests that read real input files run too.
# ORBWEFT_GPU=nvidia puts Chromium on that vendor's card, where `test wasm --include-ignored` adds the long tests.
set -euo pipefail
cd "$(dirname "$0")"
source tools/setup.sh

target=${CARGO_TARGET_DIR:-target}

# The wasm may come from another toolchain, so it has a target folder of its own.
wasm_cargo() {
  PATH=$wasm_path cargo "$1" --target "$WASM" --target-dir "$target/wasm" "${@:2}"
}

# Each of LLVM's passes named here spends bytes on work that a browser's own compiler does again.
small_flags() {
  local llvm="-disable-lsr -disable-machine-cse -disable-machine-licm -disable-constant-hoisting"
  llvm+=" -enable-pre=0 -enable-gvn-memdep=0 -disable-licm-promotion -licm-mssa-optimization-cap=0 -max-store-memcpy=1"
  echo "'-Cllvm-args=$llvm', '--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src='"
}

# Writes the JavaScript and the wasm of one module in www/wasm to a folder.
bind() {
  PATH=$wasm_path wasm-bindgen --target web --omit-default-module-path --out-name orbweft --out-dir "$2" "${@:3}" \
    "$target/wasm/$WASM/$folder/examples/$1.wasm"
}

build() {
  need_node_modules
  need_wasm_tools
  local folder=debug options=() wasm=www/generated/orbweft_bg.wasm
  [[ -n ${QUICK:-} ]] || folder=web options=(--profile web --config "target.$WASM.rustflags=[$(small_flags)]")
  wasm_cargo build --example engine --example benchmarks ${options[@]+"${options[@]}"}
  bind engine www/generated --experimental-reset-state-function
  bind benchmarks www/generated/benchmarks --remove-name-section
  # The passes left out make the file smaller, but its Brotli larger. A second -Oz finds a little more.
  [[ -n ${QUICK:-} ]] || npx wasm-opt -Oz -Oz --one-caller-inline-max-function-size 30 --low-memory-unused \
    --skip-pass={merge-similar-functions,reorder-functions,local-cse} --dealign --reorder-functions-by-name \
    --strip-{debug,producers} $wasm -o $wasm
  node tools/pack-wasm.mjs $wasm www/generated/orbweft.js
  cargo run --features cuda --example schema >www/generated/scene.schema.json
  node tools/bundle.mjs
}

test_native() {
  need_vulkan
  need_nvrtc
  need_mpi
  cargo test --all-features -- ${ORBWEFT_DATA:+--include-ignored} "$@"
}

# An optimiser can miscompile, so the engine is also tested as a crate that depends on it builds it.
test_release() {
  need_vulkan
  CARGO_PROFILE_RELEASE_OPT_LEVEL=3 cargo test --release --lib --target-dir "$target/dependent" -- "$@"
}

test_wasm() {
  need_node_modules
  need_wasm_tools
  need_chromium
  wasm_cargo test --lib -- "$@"
}

# Runs a folder of Node tests against a fresh build.
test_folder() {
  need_vulkan
  need_chromium
  [[ -n ${built:-} ]] || build
  built=1
  node --test --test-concurrency=1 --test-reporter=spec ${2:+--test-name-pattern="$2"} "$1"/*.test.mjs
}

test_page() { test_folder tests/browser "$@"; }
test_package() { test_folder tests/package "$@"; }

lint() {
  need_mpi
  need_node_modules
  need_wasm_tools
  [[ -d www/generated ]] || QUICK=1 build
  cargo fmt --all --check
  cargo clippy --all-targets -- -D warnings
  cargo clippy --all-targets --all-features -- -D warnings
  cargo clippy -p orbweft-fuzz -- -D warnings
  RUSTDOCFLAGS=-Dwarnings cargo doc --lib --no-deps --all-features
  wasm_cargo clippy --lib --profile test -- -D warnings
  wasm_cargo clippy --lib --example engine --example benchmarks -- -D warnings
  npx prettier --check --log-level warn www/src www/playground tools tests benches/*.mjs
  npx tsc
  npx eslint --max-warnings 0
}

case "${1:-build} ${2:-}" in
  "build ") build ;;
  "serve ") build; node tools/serve.mjs site ;;
  "test ") for part in native release wasm page package; do "test_$part"; done ;;
  "test native" | "test release" | "test wasm" | "test page" | "test package") "test_$2" "${@:3}" ;;
  "lint ") lint ;;
  *) fail "$(sed -n 's/^# \?//; 2,10p' "$0")" ;;
esac
