//! The one list of files that may hold credentials, or settings that are one machine's.
//!
//! A private file is never quoted or exported, and is never copied unless git tracks it.

use super::RepoPath;

#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".envrc", ".dev.vars", ".npmrc", ".netrc", "_netrc", ".pgpass", ".pypirc", ".git-credentials", ".htpasswd", ".dockercfg",
    ".boto", ".s3cfg", "kubeconfig", "credentials", "credentials.json", "application_default_credentials.json", "secrets",
    "secret", "settings.local.json", "local.settings.json", ".flaskenv", ".my.cnf",
];
#[rustfmt::skip]
const ENDINGS: &[&str] = &[
    ".env", ".key", ".pem", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore", ".jceks", ".kdbx", ".tfstate", ".tfvars",
    ".tfvars.json", ".kubeconfig",
];
const STARTS: &[&str] = &[".env.", ".envrc.", ".dev.vars.", "secrets."];
/// Code is often named after these things, without being one.
const STARTS_UNLESS_CODE: &[&str] =
    &["kubeconfig.", "client_secret", "service-account", "service_account"];
/// An SSH key's name begins so, and its public half ends in `.pub`.
const KEY_STARTS: &[&str] = &["id_rsa", "id_ed25519", "id_ecdsa", "id_dsa"];
/// A file of settings is suspect if one of these is a word of its name.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "secret", "secrets", "credential", "credentials", "creds", "token", "auth", "pass", "passwd", "password", "passwords", "env",
    "apikey", "serviceaccountkey",
];
/// Any other ending is taken for settings, as that of `.env-local` or `env.prod` is.
#[rustfmt::skip]
const NOT_SETTINGS: &[&str] = &[
    "md", "mdx", "rst", "html", "css", "scss", "svg", "png", "sql", "proto", "graphql", "sh", "snap", "feature", "log",
];
const FOLDERS: &[&str] =
    &["secrets", "credentials", ".ssh", ".aws", ".azure", ".kube", ".gnupg", ".docker", "gcloud"];
/// An editor's copy of a file is as private as the file.
const COPIES: &[&str] = &["~", ".bak", ".orig", ".backup", ".swp"];
#[rustfmt::skip]
const SOURCE_EXTENSIONS: &[&str] = &[
    "rs", "go", "py", "rb", "js", "jsx", "mjs", "ts", "tsx", "vue", "java", "kt", "scala", "swift", "c", "h", "cc", "cpp", "hpp",
    "cs", "php", "ex", "exs", "dart", "svelte", "astro", "lua", "zig", "hs", "ml", "clj", "erl", "m", "mm", "pl", "r", "jl", "cjs", "mts",
    "example", "sample", "template",
];

/// What a path says of whether its file is private.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    Public,
    /// Only its folder or a word of its name suggests it, and whoever committed the file knew better.
    UntilCommitted,
    Private,
}

impl RepoPath {
    pub fn privacy(&self) -> Privacy {
        let path = self.as_str().to_lowercase();
        let path = COPIES.iter().find_map(|it| path.strip_suffix(it)).unwrap_or(&path);
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let starts_with_any = |starts: &[&str]| starts.iter().any(|it| name.starts_with(it));
        if NAMES.contains(&name)
            || ENDINGS.iter().any(|ending| name.ends_with(ending))
            || starts_with_any(STARTS)
            || (starts_with_any(STARTS_UNLESS_CODE) && !self.is_source())
            || (starts_with_any(KEY_STARTS) && !name.ends_with(".pub"))
            || name.contains(".tfstate.")
        {
            Privacy::Private
        } else if is_suspect(folders, name) && !self.is_source() {
            Privacy::UntilCommitted
        } else {
            Privacy::Public
        }
    }

    /// Whether the file is private, or would be if it were not committed.
    pub fn may_be_private(&self) -> bool {
        self.privacy() != Privacy::Public
    }

    /// Whether it is source code, or a template such as `.env.example`. Even a private one is more
    /// than a bare secret, so its hash gives nothing away.
    pub fn is_source(&self) -> bool {
        let extension = self.as_str().rsplit_once('.').map(|(_, it)| it.to_lowercase());
        extension.is_some_and(|it| SOURCE_EXTENSIONS.contains(&it.as_str()))
    }
}

fn is_suspect(folders: &str, name: &str) -> bool {
    let may_be_settings = name.rsplit('.').next().is_some_and(|it| !NOT_SETTINGS.contains(&it));
    folders.split('/').any(|folder| FOLDERS.contains(&folder))
        || (may_be_settings && name.split(['.', '-', '_']).any(|word| WORDS.contains(&word)))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(".env", Privacy::Private)]
    #[case("web/.ENV.local.bak", Privacy::Private)]
    #[case("src/secrets.rs", Privacy::Private)]
    #[case("service-account-1.json", Privacy::Private)]
    #[case("service_account_test.go", Privacy::Public)]
    #[case("secrets/db.txt", Privacy::UntilCommitted)]
    #[case("id_ed25519_work", Privacy::Private)]
    #[case("id_rsa.pub", Privacy::Public)]
    #[case("db-secrets.yml", Privacy::UntilCommitted)]
    #[case(".env_prod", Privacy::UntilCommitted)]
    #[case("serviceAccountKey.json", Privacy::UntilCommitted)]
    #[case("docs/auth.md", Privacy::Public)]
    #[case("src/credentials/mod.rs", Privacy::Public)]
    #[case("src/environment.txt", Privacy::Public)]
    fn what_a_path_says(#[case] path: RepoPath, #[case] expected: Privacy) {
        assert_eq!(path.privacy(), expected);
    }
}
