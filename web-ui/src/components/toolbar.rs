//! The row of controls that say what to compile and for which GPU.

use wavescope_core::{Options, Stage, Target};
use yew::prelude::*;

use super::controls::{checkbox, choice, menu};
use super::files::OpenButton;
use super::formats::FormatsMenu;
use super::options::OptionsMenu;
use super::parameters::{ConstantsMenu, DefinesMenu};
use super::target_picker::TargetPicker;
use super::{Store, StoreProps, action};
use crate::examples::EXAMPLES;
use crate::state::{Action, Tool};

#[component]
pub(super) fn Toolbar(StoreProps { store }: &StoreProps) -> Html {
    let compiling = store.tool == Tool::Playground;
    let set_state =
        use_callback(store.dispatcher(), |state, dispatcher| dispatcher.dispatch(Action::SetPipelineState(state)));
    html! {
        <section class="toolbar" aria-label="Settings">
            if compiling {
                <div class="group">
                    <OpenButton store={store.clone()} />
                    { examples(store) }
                </div>
            }
            <div class="group">
                <TargetPicker target={store.work.target} on_pick={action(store, Action::PickTarget)} />
                { wave_size(store) }
                if compiling {
                    <OptionsMenu store={store.clone()} />
                }
            </div>
            if compiling {
                <div class="group">
                    { stage(store) }
                    { entry_point(store) }
                    <DefinesMenu store={store.clone()} />
                    <ConstantsMenu store={store.clone()} />
                    <FormatsMenu state={store.work.options.state.clone()} on_change={set_state} />
                    if !store.work.pipeline().is_empty() {
                        { checkbox("Link stages", store.work.linked, false, action(store, Action::SetLinked)) }
                    }
                </div>
            }
        </section>
    }
}

fn examples(store: &Store) -> Html {
    let open = action(store, |index: usize| Action::Open(EXAMPLES[index].documents()));
    menu("Examples", EXAMPLES.iter().map(|example| example.title), open)
}

fn stage(store: &Store) -> Html {
    let picked = store.work.tabs.compiled().stage;
    let own = store.shader().and_then(|shader| shader.stages.first().copied());
    let found = store.work.tabs.compiled().graphics_stage().or(own).filter(|_| picked.is_none());
    let automatic = found.map_or_else(|| "auto".to_owned(), |stage| format!("auto ({})", stage.name()));
    let stages = Stage::ALL.map(|stage| (Some(stage), stage.name().to_owned()));
    let choices = std::iter::once((None, automatic)).chain(stages);
    choice("Stage", picked, choices, action(store, Action::PickStage))
}

/// Only where there is a choice.
fn entry_point(store: &Store) -> Option<Html> {
    let outline = store.outline().filter(|outline| outline.entry_points.len() > 1)?.clone();
    let entries = &outline.entry_points;
    let picked = entries.iter().position(|entry| store.work.tabs.compiled().has_picked(entry));
    let names = entries.iter().map(|entry| format!("{} ({})", entry.name, entry.stage.name()));
    let choices: Vec<_> = std::iter::once((None, "auto".to_owned())).chain((0..).map(Some).zip(names)).collect();
    let pick = action(store, move |index: Option<usize>| {
        Action::PickEntryPoint(index.map(|index| outline.entry_points[index].clone()))
    });
    Some(choice("Entry point", picked, choices, pick))
}

fn wave_size(store: &Store) -> Html {
    let options = store.work.options.clone();
    let pick = action(store, move |wave_size| Action::SetOptions(Options { wave_size, ..options.clone() }));
    choice("Wave", store.work.options.wave_size, wave_sizes(store.work.target), pick)
}

pub(super) fn wave_sizes(target: &'static Target) -> impl Iterator<Item = (Option<u32>, String)> {
    let sizes = target.wave_sizes();
    let automatic = (sizes.len() > 1).then(|| (None, "auto".to_owned()));
    automatic.into_iter().chain(sizes.iter().map(|size| (Some(*size), size.to_string())))
}
