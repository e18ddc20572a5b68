//! The stored formats, from outside. Fixtures are added to and never changed: users hold their like.

mod links;
mod random;
mod saved;

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/formats/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn value(json: &str) -> serde_json::Value {
    serde_json::from_str(json).unwrap()
}
