//! Offers the nearest known names for one that is unknown.

const MOST_SUGGESTIONS: usize = 3;
/// Longer text is no misspelt name, and comparing it would be slow.
const LONGEST_NAME: usize = 64;

/// "; did you mean A, B or C?" or, when nothing is near, an empty string.
pub(crate) fn did_you_mean<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> String {
    if wanted.len() > LONGEST_NAME {
        return String::new();
    }
    let wanted = wanted.to_lowercase();
    let mut scored: Vec<_> = known.map(|name| (strsim::jaro_winkler(&wanted, &name.to_lowercase()), name)).collect();
    scored.retain(|&(similarity, _)| similarity > 0.75);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    offer(scored.into_iter().map(|(_, name)| name).collect())
}

/// Words the first few of these names as [`did_you_mean`] does.
pub(crate) fn offer(mut names: Vec<&str>) -> String {
    names.dedup();
    names.truncate(MOST_SUGGESTIONS);
    match names.split_last() {
        None => String::new(),
        Some((only, [])) => format!("; did you mean {only}?"),
        Some((last, others)) => format!("; did you mean {} or {last}?", others.join(", ")),
    }
}
