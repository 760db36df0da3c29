# shellcheck shell=sh disable=SC2154,SC2164
# A part of scripts/cross.sh, whose variables and `set -e` it uses.

debian wine wine64 gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev make
target=x86_64-pc-windows-gnu
mingw=x86_64-w64-mingw32
drive=$scratch/wine/drive_c

# It has no network, and a home of its own.
cat >"$scratch/in-wine" <<SCRIPT
#!/bin/sh
exec unshare -n env -i PATH=/usr/bin:/bin LANG=C.UTF-8 USER=tester HOME='$scratch/wine' WINEPREFIX='$scratch/wine' \\
    WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=' WINEPATH='C:\\Git\\mingw64\\bin;C:\\My Tools' "\$@"
SCRIPT
chmod +x "$scratch/in-wine"
in_wine() {
    "$scratch/in-wine" "$@"
}

if [ ! -d "$drive" ]; then
    mkdir -p "$scratch/wine"
    in_wine sh -c 'wine wineboot --init && wine winecfg -v win10 && wineserver --wait'
    # Rust's standard library gets its random numbers from a library that Wine 8 lacks.
    cat >"$scratch/random.c" <<SOURCE
unsigned char SystemFunction036(void *, unsigned long);
int ProcessPrng(void *bytes, unsigned long long length) { return SystemFunction036(bytes, length); }
SOURCE
    $mingw-gcc -shared -o "$drive/windows/system32/bcryptprimitives.dll" "$scratch/random.c" -ladvapi32
fi

# Git for Windows is in no registry, so git's own MinGW port is built from Debian's source.
if [ ! -f "$drive/Git/mingw64/bin/git.exe" ]; then
    (
        mkdir -p "$scratch/git/lists/partial" "$scratch/git/sources" "$drive/Git/mingw64/bin" \
            "$drive/Git/mingw64/share/git-core/templates"
        cd "$scratch/git"
        sed 's/^Types: .*/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >sources/debian.sources
        printf 'Dir::Etc::SourceParts "%s/sources"; Dir::State::Lists "%s/lists"; Dir::Cache "%s";\n' "$PWD" "$PWD" "$PWD" >apt.conf
        apt-get -qq -c apt.conf update
        apt-get -qq -c apt.conf source --download-only git
        tar -xf git_*.orig.tar.xz --strip-components=1
        # It spells these headers in a letter case that only Windows forgives.
        for header in NTSecAPI.h Psapi.h tlHelp32.h; do
            ln -sf "/usr/$mingw/include/$(echo $header | tr '[:upper:]' '[:lower:]')" $header
        done
        make --silent --jobs "$(nproc)" git.exe uname_S=MINGW uname_O=Msys uname_R=3.0 MSYSTEM=MINGW64 \
            CC=$mingw-gcc AR=$mingw-ar RC="$mingw-windres -O coff" CFLAGS=-w LDFLAGS=-static \
            NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_OPENSSL=1 NO_PERL=1 NO_TCLTK=1 \
            HAVE_LIBCHARSET_H= NEEDS_LIBICONV= USE_LIBPCRE= USE_NED_ALLOCATOR= COMPUTE_HEADER_DEPENDENCIES=no
        cp git.exe "$drive/Git/mingw64/bin"
    )
fi

# conda-forge has no standard library for this target, so cargo builds one. That takes two start-up objects.
objects=$rust/lib/rustlib/$target/lib
mkdir -p "$objects"
for name in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 rustc --target $target --emit obj -o "$objects/$name.o" "$rust/lib/rustlib/src/rust/library/rtstartup/$name.rs"
done
test_in_wine() {
    RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER="$scratch/in-wine wine" \
        cargo test --quiet --locked --no-fail-fast --target $target -Zbuild-std=std,panic_unwind "$@"
}
test_in_wine --lib --bins
# One at a time, since Wine starts git so slowly that a hook could run out of time.
# shellcheck disable=SC2046
test_in_wine --test cli -- --test-threads 1 $(grep -v '^#' tests/cli/core.txt)

mkdir -p "$drive/My Tools" "$drive/project"
for program in $programs; do
    cp "$CARGO_TARGET_DIR/$target/debug/$program.exe" "$drive/My Tools"
done
(
    cd "$drive/project"
    # Wine has no PowerShell, which Gemini and Copilot start their hooks with.
    in_wine wine handoff install --hooks --host claude --host codex --host qwen
    in_wine wine handoff doctor
)
