//! The files that `install` has to give.

#[derive(Clone, Copy, Default)]
pub struct Bundled {
    /// Each skill's name and text.
    pub skills: [(&'static str, &'static str); 2],
    /// Claude Code's settings, with only our permission rules.
    pub rules: &'static str,
}
