//! The row of controls that say what to compile and for which GPU.

use wavescope_core::{Options, Stage, input};
use yew::prelude::*;

use super::controls::{choice, menu};
use super::files::OpenButton;
use super::options::OptionsMenu;
use super::target_picker::TargetPicker;
use super::{Store, StoreProps, action};
use crate::document::Document;
use crate::examples::EXAMPLES;
use crate::state::{Action, View};

#[component]
pub(super) fn Toolbar(StoreProps { store }: &StoreProps) -> Html {
    let compiling = store.view == View::Playground;
    html! {
        <section class="toolbar" aria-label="Settings">
            if compiling {
                <div class="group">
                    <button class="button" onclick={action(store, |_| Action::Open(Document::new("shader.frag", b"")))}>
                        { "New" }
                    </button>
                    <OpenButton store={store.clone()} />
                    { examples(store) }
                </div>
            }
            <div class="group">
                <TargetPicker target={store.target} on_pick={action(store, Action::PickTarget)} />
                { wave_size(store) }
                if compiling {
                    { stage(store) }
                    <OptionsMenu store={store.clone()} />
                }
            </div>
        </section>
    }
}

fn examples(store: &Store) -> Html {
    let open = action(store, |index: usize| Action::Open(EXAMPLES[index].document()));
    menu("Examples", EXAMPLES.iter().map(|example| example.title), open)
}

fn stage(store: &Store) -> Html {
    let named = store.document.text().and_then(|_| input::stage_from_name(&store.document.name));
    let automatic = named.map_or_else(|| "auto".to_owned(), |stage| format!("auto ({})", stage.name()));
    let stages = Stage::ALL.map(|stage| (Some(stage), stage.name().to_owned()));
    let choices = std::iter::once((None, automatic)).chain(stages);
    choice("Stage", store.document.stage, choices, action(store, Action::PickStage))
}

fn wave_size(store: &Store) -> Html {
    let options = store.options.clone();
    let pick = action(store, move |wave_size| Action::SetOptions(Options { wave_size, ..options.clone() }));
    let sizes = store.target.wave_sizes();
    let automatic = (sizes.len() > 1).then(|| (None, "auto".to_owned()));
    let choices = automatic.into_iter().chain(sizes.iter().map(|size| (Some(*size), size.to_string())));
    choice("Wave", store.options.wave_size, choices, pick)
}
