//! The repository's own settings: its remotes, who the user is, and whether file modes count.

use git2::Config;

use super::answers::GitSettings;
use super::{Repo, cached};
use crate::model::Result;

impl Repo {
    fn settings(&self) -> Result<&GitSettings> {
        cached(&self.known.settings, || {
            let keys = r"^(remote\..*\.url|core\.filemode|core\.autocrlf|user\.name)$";
            let text = self.answer(&["config", "-z", "--get-regexp", keys])?.unwrap_or_default();
            let mut settings = GitSettings::default();
            for (key, value) in text.split('\0').filter_map(|entry| entry.split_once('\n')) {
                match key.strip_prefix("remote.").and_then(|key| key.strip_suffix(".url")) {
                    Some(name) => {
                        settings.remotes.extend(normalise(value).map(|r| (name.into(), r)))
                    }
                    None if key == "core.autocrlf" => {
                        settings.checks_out_crlf = matches!(value, "true" | "yes" | "on" | "1");
                    }
                    None if key == "user.name" => settings.user_name = Some(value.into()),
                    None => settings.ignores_modes = matches!(value, "false" | "no" | "off" | "0"),
                }
            }
            Ok(settings)
        })
    }

    pub fn origin(&self) -> Result<Option<&str>> {
        let origin = self.settings()?.remotes.iter().find(|(name, _)| name == "origin");
        Ok(origin.map(|(_, address)| address.as_str()))
    }

    pub fn remotes(&self) -> Result<impl Iterator<Item = &str>> {
        Ok(self.settings()?.remotes.iter().map(|(_, address)| address.as_str()))
    }

    pub fn user_name(&self) -> Result<Option<&str>> {
        Ok(self.settings()?.user_name.as_deref())
    }

    /// Starting git for its settings is a twentieth of a session start, so a "yes" is taken from
    /// the files where it is plain to see.
    pub fn has_remote(&self, address: &str) -> Result<bool> {
        let is_it = |remote: &str| remote.eq_ignore_ascii_case(address);
        let [origin, _] = self.in_the_files();
        Ok(origin.as_deref().is_some_and(is_it) || self.remotes()?.any(is_it))
    }

    /// The same for a name of the user's, which any is if git has none. One that git would replace on a
    /// condition, as with a name for work, is still theirs.
    pub fn may_be_the_user(&self, name: &str) -> Result<bool> {
        let [_, user] = self.in_the_files();
        Ok(user.as_deref() == Some(name) || self.user_name()?.is_none_or(|it| it == name))
    }

    /// Origin's address and the user's name, without what git adds on a condition or from the environment.
    fn in_the_files(&self) -> &[Option<String>; 2] {
        self.known.in_the_files.get_or_init(|| {
            let own = Config::open(&self.common_dir().join("config"));
            let get = |key| own.as_ref().ok()?.get_string(key).ok();
            let name = get("user.name")
                .or_else(|| Config::open_default().ok()?.get_string("user.name").ok());
            [get("remote.origin.url").and_then(|url| normalise(&url)), name]
        })
    }

    pub fn checks_out_crlf(&self) -> Result<bool> {
        Ok(self.settings()?.checks_out_crlf)
    }

    pub fn tracks_modes(&self) -> Result<bool> {
        Ok(!self.settings()?.ignores_modes)
    }
}

/// `host/path`, without scheme, credentials, port or `.git`. A folder on this machine has none.
fn normalise(url: &str) -> Option<String> {
    let (authority, path) = match url.trim().split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => {
            url.trim().split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?
        }
    };
    let host = authority.rsplit('@').next()?.split(':').next().filter(|host| !host.is_empty())?;
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    Some(format!("{}/{}", host.to_lowercase(), path.strip_suffix(".git").unwrap_or(path)))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("git@Example.com:Team/app.git", Some("example.com/Team/app"))]
    #[case("https://me:pw@example.com:8443/Team/app.git/", Some("example.com/Team/app"))]
    #[case("ssh://git@example.com:22/Team/app", Some("example.com/Team/app"))]
    #[case("/srv/app.git", None)]
    #[case("file:///srv/app.git", None)]
    #[case("C:/repos/app", None)]
    fn addresses_of_one_repository_agree(#[case] url: &str, #[case] expected: Option<&str>) {
        assert_eq!(super::normalise(url).as_deref(), expected);
    }
}
