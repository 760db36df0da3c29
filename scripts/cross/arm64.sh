# shellcheck shell=sh disable=SC2154
# A part of scripts/cross.sh, whose variables it uses.

debian qemu-user
target=aarch64-unknown-linux-gnu
conda "$scratch/arm64-glibc" sysroot_linux-aarch64=2.17
cargo zigbuild --quiet --locked --target $target.2.17

# The programs start one another, so each gets a script that starts it in qemu, on glibc 2.17.
home=$(mktemp -d "$scratch/home.XXXXXX")
mkdir "$home/bin"
for program in $programs; do
    cp "$CARGO_TARGET_DIR/$target/debug/$program" "$home/bin/$program.arm64"
    cat >"$home/bin/$program" <<SCRIPT
#!/bin/sh
exec qemu-aarch64 -L '$scratch/arm64-glibc/aarch64-conda-linux-gnu/sysroot' -0 "\$0" '$home/bin/$program.arm64' "\$@"
SCRIPT
    chmod +x "$home/bin/$program"
done
(cd "$home" && env -i HOME="$home" PATH="$home/bin:/usr/bin:/bin" sh -ec 'handoff install --hooks; handoff doctor')
