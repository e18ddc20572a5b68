//! The parts of the page. Those that change the state take the [`Store`]; the rest take plain data.

mod advice;
mod app;
pub mod controls;
mod decoder;
mod device_card;
mod editor;
mod files;
mod formats;
mod hooks;
mod icons;
mod languages;
mod limits;
mod listing;
mod options;
mod parameters;
mod problems;
mod register;
mod results;
mod source;
mod split;
mod statistics;
mod tab_bar;
mod target_picker;
mod theme;
mod toolbar;
mod views;

use yew::prelude::*;

use crate::state::{Action, State};

pub use app::App;

pub type Store = UseReducerHandle<State>;

#[derive(Properties, PartialEq)]
pub struct StoreProps {
    pub store: Store,
}

/// A callback that sends the store the action which `make` gives for its input.
pub fn action<T: 'static>(store: &Store, make: impl Fn(T) -> Action + 'static) -> Callback<T> {
    let dispatcher = store.dispatcher();
    Callback::from(move |input| dispatcher.dispatch(make(input)))
}

/// How a source line is referred to. The shown file's name goes without saying.
fn line_name(store: &Store, file: &str, line: u32) -> String {
    if *store.work.tabs.shown().name == *file { format!("line {line}") } else { format!("{file}:{line}") }
}
