//! The page's examples run with their defaults.

use wavescope_core::{File, Options, Request};
use wavescope_run::Settings;

use crate::{finish, plan_request};

#[test]
fn every_example_runs_with_no_settings() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/examples")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending != "wgsl") {
            let files = vec![File::new(path.to_string_lossy(), std::fs::read(&path).unwrap())];
            let options = Options { target: Some("gfx1030".into()), ..Options::default() };
            let outcome = finish(&plan_request(&Request { files, options }, &Settings::default()).0);
            assert!(outcome.pictures.len() + outcome.tables.len() > 0, "{}", path.display());
        }
    }
}
