//! Links, saved work, the browser's history, bug reports, and use offline.

mod alerts;
mod bug_report;
mod history;
mod keeper;
mod offline;
mod saved_menu;
mod share_menu;
mod storage;
pub mod stored;

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use yew::prelude::*;

use crate::components::Store;
use crate::state::{Action, State};
use history::Place;
use keeper::{Keeper, Opening, Unsaved};
use offline::use_offline;
use saved_menu::SavedMenu;
use share_menu::ShareMenu;

pub struct Shared {
    pub store: Store,
    /// For the masthead.
    pub menus: Html,
    /// What the user must know about the link, about saving or about a fault.
    pub alerts: Html,
}

/// The store, opened from the address or from saved work, and kept in step with both.
#[hook]
pub fn use_shared_store() -> Shared {
    let keeper = use_mut_ref(Keeper::new);
    let first = use_memo((), |()| keeper.borrow_mut().open());
    let store = use_reducer(|| State::from(first.session.clone()));
    let notice = use_state_eq(|| first.notice.clone());

    // Their effects run in this order: a result and a change both belong to what was open before a visit.
    use_hash_check(&keeper, &store, notice.setter());
    let unsaved = use_saving(&keeper, &store);
    let on_visit = use_visits(&keeper, &store, notice.setter());
    use_offline(store.last_good.is_some() || store.stale);

    let alerts = alerts::view(&store, unsaved, &notice);
    let menus = html! { <><SavedMenu {on_visit} /><ShareMenu store={store.clone()} /></> };
    Shared { store, menus, alerts }
}

/// Says so if a link's first result is not the one that its maker saw.
#[hook]
fn use_hash_check(keeper: &Rc<RefCell<Keeper>>, store: &Store, notice: UseStateSetter<Option<String>>) {
    let keeper = keeper.clone();
    use_effect_with(stored::compiler(store), move |today| {
        let difference = today.as_ref().and_then(|today| keeper.borrow_mut().compare(today));
        if difference.is_some() {
            notice.set(difference);
        }
    });
}

/// Saves every change, and tells what could not be saved.
#[hook]
fn use_saving(keeper: &Rc<RefCell<Keeper>>, store: &Store) -> Option<Unsaved> {
    let failure = use_state_eq(|| keeper.borrow().unsaved());
    use_effect_with((store.session(), store.fittings), {
        let (keeper, failure) = (keeper.clone(), failure.setter());
        move |(session, fittings)| {
            keeper.borrow_mut().note(session, *fittings);
            failure.set(keeper.borrow().unsaved());
        }
    });
    use_effect_with((), {
        let (keeper, failure) = (keeper.clone(), failure.setter());
        move |()| {
            let on_other_tab = EventListener::new(&gloo::utils::window(), "storage", move |_| {
                keeper.borrow_mut().guard();
                failure.set(keeper.borrow().unsaved());
            });
            move || drop(on_other_tab)
        }
    });
    *failure
}

/// Opens each entry of the history that is reached, and gives the way to a new one. Opening waits for a render, so
/// that a change which has not been rendered yet is saved first.
#[hook]
fn use_visits(keeper: &Rc<RefCell<Keeper>>, store: &Store, notice: UseStateSetter<Option<String>>) -> Callback<Place> {
    let render = use_force_update();
    let leave = use_callback((), {
        let keeper = keeper.clone();
        move |(), ()| {
            keeper.borrow_mut().leave();
            render.force_update();
        }
    });
    // An effect would start to listen only after the first render, and miss an address that changes during it.
    use_memo(leave.clone(), |leave| {
        let leave = leave.clone();
        EventListener::new(&gloo::utils::window(), "popstate", move |_| leave.emit(()))
    });
    let (keeper, store, has_left) = (keeper.clone(), store.dispatcher(), keeper.borrow().has_left());
    use_effect(move || {
        if has_left && keeper.borrow().has_left() {
            let Opening { session, notice: problem } = keeper.borrow_mut().open();
            store.dispatch(Action::Resume(Box::new(session)));
            notice.set(problem);
        }
    });
    leave.reform(|place: Place| place.push())
}
