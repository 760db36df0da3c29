//! With nothing to do, most of what a hook costs is the dynamic loader's work. On Linux with
//! glibc, two link settings take a good part of that away. docs/performance.md has the figures.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[expect(clippy::disallowed_methods, reason = "this is how cargo describes the target")]
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("TARGET").ends_with("-linux-gnu") && !is_static {
        // The unwinder is linked in, where it would otherwise be a second library to load.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
        // The regex crate's tables hold thousands of pointers. In a position-independent
        // program each is rewritten at every start, whether or not a regex is ever compiled.
        println!("cargo::rustc-link-arg-bin=work-recorder=-no-pie");
    }
}
