//! The pieces of work in the browser's local storage, each under an id of its own.

use wavescope_link::SavedWork;
use web_sys::Storage;

/// In the tab's own session storage: the piece that the tab wrote last.
const OWN_KEY: &str = "wavescope.own-work";

const BLOCKED: &str = "the browser keeps this page from using its storage. Copy a link to keep it.";
const FULL: &str =
    "the browser’s storage is full or blocked. Delete some pieces under Saved work, or copy a link to keep it.";

pub struct Piece {
    pub id: String,
    /// Absent if it is damaged.
    pub work: Option<SavedWork>,
}

/// Of 52 random bits, which is all that a JavaScript number has.
pub fn new_id() -> String {
    format!("{:013x}", (js_sys::Math::random() * (1u64 << 52) as f64) as u64)
}

pub fn read(id: &str) -> Option<String> {
    local().ok()?.get_item(&key(id)).ok()?
}

/// Says why not, if it fails.
pub fn write(id: &str, json: &str) -> Result<(), &'static str> {
    local()?.set_item(&key(id), json).map_err(|_| FULL)?;
    session().map(|session| session.set_item(OWN_KEY, id));
    Ok(())
}

pub fn delete(id: &str) {
    drop(local().map(|storage| storage.remove_item(&key(id))));
}

/// The newest first.
pub fn pieces() -> Vec<Piece> {
    let Ok(storage) = local() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let piece = |key: String| {
        let id = key.strip_prefix(SavedWork::KEY_PREFIX)?;
        Some(Piece { id: id.into(), work: SavedWork::from_json(&read(id)?).ok().map(|opened| opened.content) })
    };
    let mut pieces: Vec<_> = keys.filter_map(piece).collect();
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.work.as_ref().map(|work| work.saved_at)));
    pieces
}

/// The piece that this tab wrote last, before a reload too.
pub fn own_id() -> Option<String> {
    session()?.get_item(OWN_KEY).ok()?
}

pub fn local() -> Result<Storage, &'static str> {
    gloo::utils::window().local_storage().ok().flatten().ok_or(BLOCKED)
}

fn session() -> Option<Storage> {
    gloo::utils::window().session_storage().ok()?
}

fn key(id: &str) -> String {
    format!("{}{id}", SavedWork::KEY_PREFIX)
}
