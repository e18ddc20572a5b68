//! The browser's history and address bar. Each entry shows a link or a piece of saved work.

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;

/// What an entry of the history shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// By its fragment.
    Link(String),
    /// By its id. One that was never saved is the first example.
    Piece(String),
}

impl Place {
    pub fn push(&self) {
        self.enter(true);
    }

    pub fn replace(&self) {
        self.enter(false);
    }

    /// A browser may refuse a very long address, or very many changes. The page works on without them.
    fn enter(&self, as_new_entry: bool) {
        let (state, address) = match self {
            Place::Link(fragment) => (JsValue::NULL, format!("{}#{fragment}", page_address())),
            Place::Piece(id) => (id.into(), page_address()),
        };
        let enter =
            if as_new_entry { web_sys::History::push_state_with_url } else { web_sys::History::replace_state_with_url };
        drop(enter(&history(), &state, "", Some(&address)));
    }
}

/// Without the fragment.
pub fn page_address() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().into()
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').into()
}

/// The piece that the current entry of the history shows.
pub fn shown_piece() -> Option<String> {
    history().state().ok()?.as_string()
}
