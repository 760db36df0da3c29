# shellcheck shell=sh disable=SC2154
# A part of scripts/cross.sh, whose variables it uses.

target=aarch64-apple-darwin

# With no Apple SDK, the linker is given a list of the names that a framework would define.
framework() {
    mkdir -p "$scratch/frameworks/$1.framework"
    printf '%s\n' '--- !tapi-tbd' 'tbd-version: 4' 'targets: [arm64-macos]' \
        "install-name: /System/Library/Frameworks/$1.framework/Versions/A/$1" \
        'exports:' '  - targets: [arm64-macos]' "    symbols: [$2]" '...' \
        >"$scratch/frameworks/$1.framework/$1.tbd"
}
framework Security ''
# chrono asks it for the time zone.
framework CoreFoundation '_CFTimeZoneCopySystem, _CFTimeZoneGetName, _CFTimeZoneResetSystem, _CFStringGetBytes, _CFStringGetCStringPtr, _CFStringGetLength, _CFRelease'

CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS="-L framework=$scratch/frameworks" cargo zigbuild --quiet --locked --target $target
for program in $programs; do
    echo "linked $(wc -c "$CARGO_TARGET_DIR/$target/debug/$program")"
done
