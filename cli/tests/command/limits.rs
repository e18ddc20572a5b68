//! The limits that the compiler's core does not guard.

use wavescope_fuzz::REQUESTS;

use super::Folder;

#[test]
fn a_request_past_a_limit_is_refused_with_its_name() {
    let folder = Folder::new("excesses", &[]);
    let outcomes = REQUESTS.iter().map(|excess| excess.time_refusal(folder.command(""), &folder.0));
    let wrong: Vec<_> = outcomes.filter_map(Result::err).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
