//! Decides what the page opens, and where its changes are saved.
//!
//! A tab writes only to pieces that it began itself. The first change to a link, or to another tab's piece, begins a
//! new one, so nothing is ever overwritten.

use std::collections::BTreeMap;

use wavescope_link::{Compiler, Error, File, Link, SavedWork};

use super::history::{Place, fragment, shown_piece};
use super::{storage, stored};
use crate::state::Session;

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
    /// [`State::fittings`](crate::state::State::fittings), as it was then.
    fittings: u32,
    /// The history has moved to another entry, which has yet to be opened.
    has_left: bool,
    /// What the link's maker saw, until today's result has come.
    expected: Option<Compiler>,
    /// Why there is no storage at all.
    blockage: Option<&'static str>,
}

/// Work that only this tab has, and why.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unsaved {
    Shown(&'static str),
    /// Another entry of the history shows it.
    Elsewhere(&'static str),
}

#[derive(Default)]
struct Written {
    /// Going back in the history finds this even if storage failed.
    newest: Option<String>,
    /// What storage holds, unless another tab has changed it.
    stored: Option<String>,
    /// Why storage lacks the newest.
    failure: Option<&'static str>,
}

impl Keeper {
    pub fn new() -> Self {
        let before_reload =
            storage::own_id().map(|id| (id.clone(), Written { stored: storage::read(&id), ..Written::default() }));
        Keeper {
            own: before_reload.into_iter().collect(),
            current: None,
            last: SavedWork::default(),
            fittings: 0,
            has_left: false,
            expected: None,
            blockage: storage::local().err(),
        }
    }

    pub fn unsaved(&self) -> Option<Unsaved> {
        let shown = self.blockage.or_else(|| self.own[self.current.as_ref()?].failure);
        shown.map(Unsaved::Shown).or_else(|| self.own.values().find_map(|own| own.failure).map(Unsaved::Elsewhere))
    }

    pub fn leave(&mut self) {
        self.has_left = true;
    }

    pub fn has_left(&self) -> bool {
        self.has_left
    }

    /// What the current entry of the history shows.
    pub fn open(&mut self) -> Opening {
        (self.current, self.fittings, self.has_left, self.expected) = (None, 0, false, None);
        let opening = match shown_piece() {
            Some(id) => self.open_piece(id),
            None => self.open_link().unwrap_or_else(|error| self.open_latest(&error)),
        };
        self.last = stored::saved_work(&opening.session);
        if self.current.as_ref().is_some_and(|id| self.own[id].failure.is_some()) {
            self.save();
        }
        opening
    }

    fn open_link(&mut self) -> Result<Opening, Error> {
        let opened = Link::from_address(&format!("#{}", fragment()))?;
        let session = stored::session(&opened.content).map_err(Error::Invalid)?;
        let notice = stored::unknown_target(&opened.content).or(opened.warning());
        self.expected = opened.content.compiler;
        Ok(Opening { session, notice })
    }

    /// In place of a link that is absent or cannot be opened.
    fn open_latest(&mut self, link_error: &Error) -> Opening {
        let own = storage::own_id().filter(|id| storage::read(id).is_some());
        let id = own.or_else(|| storage::pieces().into_iter().next().map(|piece| piece.id));
        let id = id.unwrap_or_else(storage::new_id);
        if *link_error == Error::NoLink {
            Place::Piece(id.clone()).replace();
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
    pub fn note(&mut self, session: &Session, fittings: u32) {
        let is_fitted = std::mem::replace(&mut self.fittings, fittings) != fittings;
        let earlier = std::mem::replace(&mut self.last, stored::saved_work(session));
        if self.last == earlier {
            return;
        }
        let (old, new) = (&earlier.link, &self.last.link);
        let input_differs =
            (&old.files, &old.target, &old.options, old.linked) != (&new.files, &new.target, &new.options, new.linked);
        if input_differs {
            self.expected = None;
        }
        let files_differ = !old.files.iter().map(File::bytes).eq(new.files.iter().map(File::bytes));
        let settings_differ = input_differs
            || (&old.comparison, &old.run, &old.register_words) != (&new.comparison, &new.run, &new.register_words);
        if self.current.is_some() || files_differ || (settings_differ && !is_fitted) {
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

    /// The history may no longer lead to a piece that found no room.
    fn retry_others(&mut self) {
        let failed = self.own.iter().filter(|&(id, own)| own.failure.is_some() && self.current.as_ref() != Some(id));
        let failed = failed.filter(|(id, _)| !self.was_taken(id));
        let pieces: Vec<_> = failed.filter_map(|(id, own)| Some((id.clone(), own.newest.clone()?))).collect();
        pieces.into_iter().for_each(|(id, json)| self.write(&id, json));
    }

    fn write(&mut self, id: &str, json: String) {
        let written = self.own.entry(id.into()).or_default();
        written.failure = storage::write(id, &json).err();
        if written.failure.is_none() {
            written.stored = Some(json.clone());
        }
        written.newest = Some(json);
    }

    fn save(&mut self) {
        // The piece that is written last becomes the tab's own.
        self.retry_others();
        let id = self.current.take().filter(|id| !self.was_taken(id)).unwrap_or_else(storage::new_id);
        self.write(&id, SavedWork { saved_at: js_sys::Date::now() as u64, ..self.last.clone() }.to_json());
        if !self.has_left && shown_piece().as_ref() != Some(&id) {
            // A link stays in the history, but must leave the address bar, where it would pass for the changed work.
            let place = Place::Piece(id.clone());
            if fragment().is_empty() { place.replace() } else { place.push() }
        }
        self.current = Some(id);
    }
}
