use wasm_bindgen_test::wasm_bindgen_test;
use wavescope_core::{Options, Target};

use super::*;
use crate::compiler::{Answer, News, Query, Worker};
use crate::examples::EXAMPLES;

fn pick(state: &mut State, target: &str) {
    state.apply(Action::PickTarget(Target::find(target).unwrap()));
}

fn answer(state: &State) -> Action {
    let input = state.work.input();
    let Answer::Report(compiled) = Worker::new(|| 0.0).answer((input.clone(), Query::Report(None))) else { panic!() };
    Action::Compiled(News::Report(Rc::new(input), compiled))
}

fn compile(state: &mut State) {
    state.apply(answer(state));
}

fn edit(state: &mut State, text: &str) {
    state.apply(Action::Edit { text: text.into(), is_whole: false });
}

#[wasm_bindgen_test]
fn a_failure_leaves_the_last_result_as_stale() {
    let mut state = State::default();
    pick(&mut state, "gfx1030");
    compile(&mut state);
    let good = state.shader().cloned().expect("the first example compiles");

    edit(&mut state, "void main() { oops }");
    compile(&mut state);
    assert!(state.stale && !state.diagnostics.is_empty());
    assert_eq!(state.shader(), Some(&good));

    edit(&mut state, EXAMPLES[0].files[0].1);
    compile(&mut state);
    assert!(!state.stale && state.diagnostics.is_empty());
}

#[wasm_bindgen_test]
fn a_constant_keeps_its_value_through_errors_but_not_once_it_is_gone() {
    let shader = "layout(constant_id = 2) const float gain = 1.5; out float level; void main() { level = gain; }";
    let mut state = State::default();
    state.apply(Action::SetConstant("2".into(), "4".into()));
    for (text, is_kept) in [(shader, true), ("oops", true), (EXAMPLES[0].files[0].1, false)] {
        edit(&mut state, text);
        compile(&mut state);
        assert_eq!(state.outline().unwrap().constants.len(), usize::from(is_kept));
        assert_eq!(state.work.input().request.options.specialisation.len(), usize::from(is_kept));
    }
}

#[wasm_bindgen_test]
fn a_target_keeps_only_the_options_that_it_has() {
    let mut state = State::default();
    let shared = Options { vgpr_limit: Some(64), ..Options::default() };
    state.apply(Action::SetOptions(Options { wave_size: Some(32), wgp_mode: Some(true), ..shared.clone() }));
    pick(&mut state, "gfx1030");
    assert_eq!(state.work.options.wave_size, Some(32));
    pick(&mut state, "gfx900");
    assert_eq!(state.work.options, shared);
}

#[wasm_bindgen_test]
fn a_run_of_another_file_keeps_what_was_typed_and_drops_the_uploads() {
    let mut state = State::default();
    state.apply(Action::EditRun(Box::new(|settings| {
        settings.vertices = Some(3);
        settings.uploads.insert(wavescope_run::Slot::Inputs, Vec::new());
    })));
    compile(&mut state);
    state.apply(Action::Show(View::Run));
    state.apply(Action::Show(View::Code));
    state.apply(Action::Open(EXAMPLES[1].documents()));
    compile(&mut state);
    assert_eq!(state.run.settings.uploads.len(), 1);
    state.apply(Action::Show(View::Run));
    assert_eq!((state.run.settings.vertices, state.run.settings.uploads.len()), (Some(3), 0));
}

#[wasm_bindgen_test]
fn a_result_for_earlier_work_changes_nothing() {
    let mut state = State::default();
    let late = answer(&state);
    state.apply(Action::Open(EXAMPLES[1].documents()));
    state.apply(Action::SetConstant("2".into(), "4".into()));
    let before = state.clone();
    state.apply(late);
    assert_eq!(state, before);
}
