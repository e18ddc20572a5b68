//! How this browser's user likes the page: its theme and the sizes of its panes. Where storage is refused, they last
//! until the page is closed.

use web_sys::Storage;

pub fn get(name: &str) -> Option<String> {
    storage()?.get_item(&key(name)).ok()?
}

pub fn set(name: &str, value: &str) {
    storage().map(|storage| storage.set_item(&key(name), value));
}

fn key(name: &str) -> String {
    format!("wavescope.{name}")
}

fn storage() -> Option<Storage> {
    gloo::utils::window().local_storage().ok()?
}
