//! Suggestions for misspelt names.

/// Longer words are not compared, since the distance takes quadratic time.
const LONGEST: usize = 64;

/// The end of a message that offers the candidate nearest to `word`, or nothing if none is near.
pub fn hint<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    let lowercase = word.to_ascii_lowercase();
    let tolerance = (word.len() / 3).min(3);
    candidates
        .filter(|candidate| word.len() <= LONGEST && candidate.len().abs_diff(word.len()) <= tolerance)
        .filter(|&candidate| candidate != word)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map_or(String::new(), |(_, candidate)| format!("; did you mean `{candidate}`?"))
}
