//! Sums up untracked files that are too many to be anyone's work, as in a `node_modules` that
//! nobody has ignored. Hashing them would take longer than a hook has.

use std::collections::BTreeMap;

/// Up to this many untracked files are all taken singly.
const ALL_SINGLY: usize = 2000;
/// Past that, a folder with more than this many is summed up.
const IN_A_FOLDER: usize = 1000;

/// The paths that are left, and how many files each summed-up folder has. The root's name is empty.
pub(super) fn sum_up(mut paths: Vec<&str>) -> (Vec<&str>, BTreeMap<String, usize>) {
    let mut bulk = BTreeMap::new();
    if paths.len() > ALL_SINGLY {
        paths.sort_unstable();
        paths = thin(&paths, "", &mut bulk);
    }
    (paths, bulk)
}

/// The deepest folders go first, so that a new package keeps its sources beside its dependencies.
/// `sorted` are the paths that start with `prefix`, which is empty or ends in a slash.
fn thin<'a>(sorted: &[&'a str], prefix: &str, bulk: &mut BTreeMap<String, usize>) -> Vec<&'a str> {
    let limit = if prefix.is_empty() { ALL_SINGLY } else { IN_A_FOLDER };
    if sorted.len() <= limit {
        return sorted.to_vec();
    }
    let mut left = Vec::new();
    let mut rest = sorted;
    while let Some(first) = rest.first() {
        let Some(slash) = first[prefix.len()..].find('/') else {
            left.push(*first);
            rest = &rest[1..];
            continue;
        };
        let folder = &first[..=prefix.len() + slash];
        let (inside, after) = rest.split_at(rest.partition_point(|path| path.starts_with(folder)));
        left.extend(thin(inside, folder, bulk));
        rest = after;
    }
    if left.len() <= limit {
        return left;
    }
    bulk.retain(|inner, _| !inner.starts_with(prefix));
    bulk.insert(prefix.into(), sorted.len());
    Vec::new()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_folder_that_is_too_full_is_summed_up() {
        let mut paths: Vec<_> = (0..3000).map(|n| format!("app/deps/p{}/f{n}", n % 50)).collect();
        paths.extend(["app/main.js".into(), "notes.txt".into()]);
        let (left, bulk) = super::sum_up(paths.iter().map(String::as_str).collect());
        assert_eq!(left, ["app/main.js", "notes.txt"]);
        assert_eq!(Vec::from_iter(bulk), [("app/deps/".to_owned(), 3000)]);
    }
}
