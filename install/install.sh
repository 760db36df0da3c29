#!/bin/sh
# Builds and installs the programs, then runs `handoff install` with the same arguments.
# They go in the bin folder of CARGO_INSTALL_ROOT, else of CARGO_HOME, else of ~/.cargo.
set -eu

for argument in "$@"; do
    case $argument in
    -h | --help)
        echo "usage: install/install.sh [--hooks] [--allow] [--host HOST]... [--scope SCOPE] [--dry-run]"
        echo "Installs the programs and the skill. Only --hooks and --allow edit any settings."
        exit 0
        ;;
    --dry-run) dry_run=1 ;;
    esac
done

need() {
    command -v "$1" >/dev/null 2>&1 && return
    echo "error: $1 is not on PATH. $2" >&2
    exit 2
}
need cargo "Install Rust 1.89 or later with rustup."
need "${CC:-cc}" "Install a C compiler: build-essential, or the Xcode command line tools."
need git "Install git 2.31 or later."

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
if [ -n "${dry_run:-}" ]; then
    exec cargo run --quiet --release --locked --manifest-path "$checkout/Cargo.toml" --bin handoff -- install "$@"
fi

root=${CARGO_INSTALL_ROOT:-${CARGO_HOME:-$HOME/.cargo}}
cargo install --locked --path "$checkout" --root "$root"
"$root/bin/handoff" install "$@"
echo
"$root/bin/handoff" doctor
