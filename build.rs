//! With nothing to do, most of what a hook costs is the dynamic loader's work. On Linux with
//! glibc, linking the unwinder in saves loading a second library, and packing the relocations saves
//! reading most of a megabyte. The hooks that run on every prompt or tool call are linked at a fixed address,
//! which leaves next to nothing to relocate. Their stack, heap and libraries are still placed at
//! random. docs/performance.md has the figures.

#![expect(clippy::disallowed_methods, reason = "this is how cargo describes the build")]

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if has_a_static_unwinder() {
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
        for program in
            ["work-recorder", "work-keeper", "commit-detector", "context-guard", "wrap-up-detector"]
        {
            println!("cargo::rustc-link-arg-bin={program}=-no-pie");
        }
        if can_load_packed_relocations() {
            println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
        }
    }
}

/// Only a native build with the usual linker is asked, since `cc` says nothing of any other.
fn has_a_static_unwinder() -> bool {
    let Ok(target) = env::var("TARGET") else { return false };
    let is_native = env::var("HOST").is_ok_and(|host| host == target);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some()
        || env::var("CARGO_ENCODED_RUSTFLAGS").is_ok_and(|flags| flags.contains("linker="));
    if !target.ends_with("-linux-gnu") || !is_native || is_static || has_own_linker {
        return false;
    }
    let answer = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    answer.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim()).is_file())
}

/// glibc can since 2.36. A linker that is too old to pack them ignores the option.
fn can_load_packed_relocations() -> bool {
    let Ok(answer) = Command::new("getconf").arg("GNU_LIBC_VERSION").output() else { return false };
    let version = String::from_utf8_lossy(&answer.stdout);
    let minor = version
        .trim()
        .strip_prefix("glibc 2.")
        .and_then(|minor| minor.split('.').next()?.parse::<u32>().ok());
    minor.is_some_and(|minor| minor >= 36)
}
