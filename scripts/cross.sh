#!/bin/sh
# Tries the other platforms as far as x86-64 Debian can. It installs Debian packages, so run it as
# root on a machine that you can spare. It also needs micromamba, uv and `unshare`.
# usage: scripts/cross.sh SCRATCH [windows] [macos] [arm64]
#   windows  builds with MinGW, then runs the unit tests, the core of tests/cli and doctor under Wine
#   macos    links for Apple silicon, and runs nothing
#   arm64    builds for arm64 Linux, and runs doctor under qemu
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
scratch=$(cd "$1" && pwd)
shift
[ $# -gt 0 ] || set -- windows macos arm64

rust=$scratch/rust194
export PATH="$rust/bin:$scratch/py/bin:$PATH" MAMBA_ROOT_PREFIX="$scratch/mamba"
export CARGO_TARGET_DIR="$scratch/target" CARGO_PROFILE_DEV_DEBUG=0 CARGO_INCREMENTAL=0
export XDG_CACHE_HOME="$scratch/cache"
# shellcheck disable=SC2034
programs=$(ls "$checkout/bins")

conda() {
    prefix=$1
    shift
    [ -d "$prefix" ] || micromamba create --yes --quiet --no-deps --prefix "$prefix" --channel conda-forge "$@"
}

debian() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    apt-get update -qq
    apt-get install -qq --no-install-recommends "$@"
}

# The newest Rust of which conda-forge has each of these parts.
conda "$rust" rust=1.94.0 rust-src=1.94.0 rust-std-x86_64-unknown-linux-gnu=1.94.0 \
    rust-std-aarch64-apple-darwin=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0
if [ ! -d "$scratch/py" ]; then
    uv venv --quiet "$scratch/py"
    uv pip install --quiet --python "$scratch/py" ziglang==0.15.2 cargo-zigbuild==0.24.0
fi

cd "$checkout"
for platform in "$@"; do
    printf '\n== %s\n' "$platform"
    # shellcheck source=/dev/null
    . "scripts/cross/$platform.sh"
done
