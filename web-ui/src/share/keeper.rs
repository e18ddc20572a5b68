//! Decides what the page opens, and where its changes are saved.
//!
//! Each entry of the browser's history shows a link or a piece of saved work. A tab writes only to pieces that it began
//! itself. The first change to a link, or to another tab's piece, begins a new one, so nothing is ever overwritten.

use std::collections::BTreeMap;

use gloo::utils::{history, window};
use wasm_bindgen::JsValue;
use wavescope_link::{Compiler, Error, File, Link, SavedWork};

use super::{storage, stored};
use crate::state::Session;

/// What an entry of the history shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// By its fragment.
    Link(String),
    /// By its id. One that was never saved is the first example.
    Piece(String),
}

pub struct Opening {
    pub session: Session,
    pub notice: Option<String>,
}

pub struct Keeper {
    /// The pieces that this tab began.
    own: BTreeMap<String, Written>,
    /// The one of them to which changes go.
    current: Option<String>,
    /// As it was opened or last saved.
    last: SavedWork,
    is_link: bool,
    /// The history has moved to another entry, which has yet to be opened.
    has_left: bool,
    /// What the link's maker saw, until today's result has come.
    expected: Option<Compiler>,
    failure: Option<&'static str>,
}

#[derive(Default)]
struct Written {
    /// Going back in the history finds this even if storage failed.
    newest: Option<String>,
    /// What storage holds, unless another tab has changed it.
    stored: Option<String>,
}

impl Place {
    pub fn push(&self) {
        self.enter(true);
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

impl Keeper {
    pub fn new() -> Self {
        let before_reload =
            storage::own_id().map(|id| (id.clone(), Written { newest: None, stored: storage::read(&id) }));
        Keeper {
            own: before_reload.into_iter().collect(),
            current: None,
            last: SavedWork::default(),
            is_link: false,
            has_left: false,
            expected: None,
            failure: storage::local().err(),
        }
    }

    /// Why work is not being saved.
    pub fn failure(&self) -> Option<&'static str> {
        self.failure
    }

    pub fn leave(&mut self) {
        self.has_left = true;
    }

    pub fn has_left(&self) -> bool {
        self.has_left
    }

    /// What the current entry of the history shows.
    pub fn open(&mut self) -> Opening {
        (self.current, self.is_link, self.has_left, self.expected) = (None, false, false, None);
        let opening = match shown_piece() {
            Some(id) => self.open_piece(id),
            None => self.open_link().unwrap_or_else(|error| self.open_latest(&error)),
        };
        self.last = stored::saved_work(&opening.session);
        opening
    }

    fn open_link(&mut self) -> Result<Opening, Error> {
        let opened = Link::from_address(&format!("#{}", fragment()))?;
        let session = stored::session(&opened.content).map_err(Error::Invalid)?;
        let notice = stored::unknown_target(&opened.content).or(opened.warning());
        (self.is_link, self.expected) = (true, opened.content.compiler);
        Ok(Opening { session, notice })
    }

    /// In place of a link that is absent or cannot be opened.
    fn open_latest(&mut self, link_error: &Error) -> Opening {
        let own = storage::own_id().filter(|id| storage::read(id).is_some());
        let id = own.or_else(|| storage::pieces().into_iter().next().map(|piece| piece.id));
        let id = id.unwrap_or_else(storage::new_id);
        if *link_error == Error::NoLink {
            Place::Piece(id.clone()).enter(false);
            return self.open_piece(id);
        }
        Opening { notice: Some(format!("This link cannot be opened: {link_error}.")), ..self.open_piece(id) }
    }

    fn open_piece(&mut self, id: String) -> Opening {
        let json = self.own.get(&id).and_then(|own| own.newest.clone()).or_else(|| storage::read(&id));
        let Some(json) = json else { return Opening { session: Session::default(), notice: None } };
        let opened = SavedWork::from_json(&json).and_then(|opened| {
            Ok(Opening { session: stored::resumed(&opened.content).map_err(Error::Invalid)?, notice: opened.warning() })
        });
        // What was not understood in full must not be written over.
        let is_whole = opened.as_ref().is_ok_and(|opening| opening.notice.is_none());
        self.current = (is_whole && self.own.contains_key(&id)).then_some(id);
        opened.unwrap_or_else(|error| {
            let notice = format!("Your saved work cannot be opened, and is left as it is: {error}.");
            Opening { session: Session::default(), notice: Some(notice) }
        })
    }

    /// What to say about the first result of a link.
    pub fn compare(&mut self, today: &Compiler) -> Option<String> {
        self.expected.take()?.difference(today)
    }

    /// Saves the session, unless the user has so far only looked at what was opened.
    pub fn note(&mut self, session: &Session) {
        let work = stored::saved_work(session);
        if work == self.last {
            return;
        }
        let (old, new) = (&self.last.link, &work.link);
        let files_differ = !old.files.iter().map(content).eq(new.files.iter().map(content));
        let input_differs =
            (&old.files, &old.target, &old.options, old.linked) != (&new.files, &new.target, &new.options, new.linked);
        if input_differs {
            self.expected = None;
        }
        let settings_differ = input_differs || old.comparison != new.comparison;
        let is_work = files_differ || old.register_words != new.register_words || (settings_differ && !self.is_link);
        if self.current.is_some() || is_work {
            self.last = work;
            self.save();
        }
    }

    /// A duplicated tab believes that it began the same piece. If it writes there, ours moves to a new one.
    pub fn guard(&mut self) {
        if self.current.as_ref().is_some_and(|id| self.was_taken(id)) {
            self.save();
        }
    }

    fn was_taken(&self, id: &str) -> bool {
        storage::read(id).is_some_and(|json| self.own[id].stored.as_ref() != Some(&json))
    }

    fn save(&mut self) {
        let id = self.current.take().filter(|id| !self.was_taken(id)).unwrap_or_else(storage::new_id);
        let json = SavedWork { saved_at: js_sys::Date::now() as u64, ..self.last.clone() }.to_json();
        self.failure = storage::write(&id, &json).err();
        let written = self.own.entry(id.clone()).or_default();
        if self.failure.is_none() {
            written.stored = Some(json.clone());
        }
        written.newest = Some(json);
        if !self.has_left && shown_piece().as_ref() != Some(&id) {
            // A link stays in the history, but must leave the address bar, where it would pass for the changed work.
            Place::Piece(id.clone()).enter(!fragment().is_empty());
        }
        self.current = Some(id);
    }
}

fn content(file: &File) -> (&str, &[u8]) {
    (&file.name, file.bytes())
}
