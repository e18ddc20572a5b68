//! The bindings to `web-ui/editor/editor.ts`. The editor owns each document's text while it is being edited.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use wavescope_core::explain::Explanation;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::listing::row_at;
use super::{Store, StoreProps};
use crate::overlay::{Overlay, Place};
use crate::source_map;
use crate::state::{Action, Lines, State, Visit};

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    #[wasm_bindgen(js_name = Editor)]
    type CodeMirror;

    /// Without listeners, the text is read-only.
    #[wasm_bindgen(constructor, js_class = "Editor")]
    fn new(
        parent: &HtmlElement,
        label: &str,
        on_edit: Option<&js_sys::Function>,
        on_lines: Option<&js_sys::Function>,
    ) -> CodeMirror;

    #[wasm_bindgen(method)]
    fn open(this: &CodeMirror, id: u32, text: &str, open_ids: &[u32]);

    #[wasm_bindgen(method)]
    fn replace(this: &CodeMirror, text: &str);

    #[wasm_bindgen(method)]
    fn mark(this: &CodeMirror, messages: JsValue);

    #[wasm_bindgen(method, js_name = showCosts)]
    fn show_costs(this: &CodeMirror, costs: &[u32]);

    #[wasm_bindgen(method, js_name = showRun)]
    fn show_run(this: &CodeMirror, figures: JsValue, breakpoints: &[u32]);

    #[wasm_bindgen(method)]
    fn highlight(this: &CodeMirror, first: u32, last: u32, pointed: u32, current: u32);

    #[wasm_bindgen(method)]
    fn reveal(this: &CodeMirror, line: u32, column: Option<u32>);

    #[wasm_bindgen(method)]
    fn destroy(this: &CodeMirror);
}

#[derive(Serialize)]
struct LineFigure<'a> {
    line: u32,
    text: &'a str,
    title: &'a str,
    heat: u8,
}

struct Listeners {
    on_edit: Closure<dyn Fn(String, bool)>,
    on_lines: Closure<dyn Fn(String, u32, u32)>,
}

#[derive(Clone, Default)]
struct Handle(Rc<std::cell::RefCell<Option<CodeMirror>>>);

impl Handle {
    fn with(&self, act: impl FnOnce(&CodeMirror)) {
        self.0.borrow().as_ref().map(act);
    }
}

/// Puts CodeMirror into `parent` for as long as the component lives.
#[hook]
fn use_code_mirror(parent: NodeRef, label: &'static str, listeners: Option<Rc<Listeners>>) -> Handle {
    let handle = (*use_memo((), |()| Handle::default())).clone();
    let own = handle.clone();
    use_effect_with(parent, move |parent| {
        let on_edit = listeners.as_ref().map(|it| it.on_edit.as_ref().unchecked_ref());
        let on_lines = listeners.as_ref().map(|it| it.on_lines.as_ref().unchecked_ref());
        own.0.replace(parent.cast().map(|parent| CodeMirror::new(&parent, label, on_edit, on_lines)));
        move || {
            own.with(CodeMirror::destroy);
            drop(listeners);
        }
    });
    handle
}

/// Acts on the editor whenever `changes` differs from the last time.
#[hook]
fn use_update<T: PartialEq + 'static>(editor: &Handle, store: &Store, changes: T, update: fn(&CodeMirror, &State)) {
    let (editor, store) = (editor.clone(), store.clone());
    let shown = store.work.tabs.shown();
    use_effect_with((shown.id, shown.name.clone(), changes), move |_| editor.with(|editor| update(editor, &store)));
}

/// Each document keeps its own cursor and history for as long as it is open. A binary hides the editor.
#[component]
pub(super) fn Editor(StoreProps { store }: &StoreProps) -> Html {
    let (parent, latest) = (use_node_ref(), use_mut_ref(|| store.clone()));
    latest.replace(store.clone());
    let listeners = use_memo((), |()| {
        let dispatcher = store.dispatcher();
        Listeners {
            on_edit: Closure::new(move |text: String, is_whole| {
                dispatcher.dispatch(Action::Edit { text: text.into(), is_whole })
            }),
            on_lines: Closure::new(move |gesture: String, first, last| {
                let store = latest.borrow().clone();
                on_lines(&store, &gesture, first, last);
            }),
        }
    });
    let editor =
        use_code_mirror(parent.clone(), "Shader source. Press Escape, then Tab, to leave the editor.", Some(listeners));

    let (shown, handle) = (store.work.tabs.shown(), editor.clone());
    let open_ids: Vec<_> = store.work.tabs.open.iter().map(|document| document.id).collect();
    let text = shown.text().cloned().unwrap_or_default();
    use_effect_with(shown.id, move |&id| handle.with(|editor| editor.open(id, &text, &open_ids)));

    // Edits move and delete marks, so those of each compile are set afresh, even if they equal the last ones.
    use_update(&editor, store, (Rc::as_ptr(&store.diagnostics), store.diagnostics.clone()), mark);
    use_update(&editor, store, (store.last_good.clone(), store.shader_index), show_costs);
    use_update(&editor, store, store.shown_overlay(), show_run);
    let current = current_line(store);
    use_update(&editor, store, (store.selected_lines.clone(), store.pointed_line.clone(), current), highlight);

    let handle = editor.clone();
    use_effect_with(current, move |line| line.map_or((), |line| handle.with(|editor| editor.reveal(line, None))));
    use_effect_with(store.editor_jump, move |jump| {
        if let Some(Visit { line, column }) = jump.map(|jump| jump.to) {
            editor.with(|editor| editor.reveal(line, column));
        }
    });

    let overlay = store.shown_overlay();
    let is_profiled = overlay.as_ref().is_some_and(|overlay| !overlay.lines.is_empty());
    let class = classes!(
        is_profiled.then_some("profiled"),
        overlay.and_then(|it| it.on_breakpoint.clone()).map(|_| "breakable")
    );
    html! {
        <>
            <div class="headings" aria-hidden="true" hidden={shown.text().is_none()}>
                <span class="line">{ "Line" }</span>
                if is_profiled {
                    <span class="profile">{ "Profile" }</span>
                } else {
                    <span class="count" title="Instructions, with those of what the line calls">{ "Instr." }</span>
                    <span class="cycles" title="The line’s share of the estimated latency">{ "Cycles" }</span>
                }
            </div>
            <div id="editor" ref={parent} {class} hidden={shown.text().is_none()} />
        </>
    }
}

/// Line 0 stands for none.
fn on_lines(store: &Store, gesture: &str, first: u32, last: u32) {
    let lines = Lines { file: store.work.tabs.shown().name.clone(), first, last };
    match gesture {
        "select" => store.dispatch(Action::SelectLines(lines)),
        "type" => store.dispatch(Action::TypeOn(lines)),
        "point" => store.dispatch(Action::PointAtLine((first > 0).then_some(lines))),
        _ => {
            if let Some(on_breakpoint) = store.shown_overlay().and_then(|it| it.on_breakpoint.clone()) {
                on_breakpoint.emit(Place::Line(lines.file, first));
            }
        }
    }
}

fn mark(editor: &CodeMirror, state: &State) {
    let name = &*state.work.tabs.shown().name;
    let own: Vec<_> =
        state.diagnostics.iter().filter(|it| it.line.is_some() && it.file.as_deref() == Some(name)).collect();
    editor.mark(serde_wasm_bindgen::to_value(&own).expect("diagnostics are plain data"));
}

/// Those of the shown stage come last, and so win where several stages share a line.
fn show_costs(editor: &CodeMirror, state: &State) {
    let all = state.last_good.iter().flat_map(|result| &result.explanations).chain(state.explanation());
    let maps = all.filter_map(|explanation: &Rc<Explanation>| explanation.source.as_ref());
    let costs = maps.flat_map(|map| {
        let costs = source_map::costs_in(map, &state.work.tabs.shown().name);
        costs.flat_map(|it| {
            [it.line, source_map::hue(map, it.file, it.line) as u32, it.total_instructions, it.total_cycles]
        })
    });
    editor.show_costs(&costs.collect::<Vec<_>>());
}

fn show_run(editor: &CodeMirror, state: &State) {
    let (overlay, name) = (state.shown_overlay().unwrap_or_default(), &state.work.tabs.shown().name);
    let Overlay { lines, breakpoints, .. } = &*overlay;
    let own = lines.iter().filter(|((file, _), _)| file == name);
    let figures: Vec<_> =
        own.map(|(&(_, line), it)| LineFigure { line, text: &it.text, title: &it.title, heat: it.heat }).collect();
    let breakpoints = breakpoints.iter().filter_map(|place| match place {
        Place::Line(file, line) if file == name => Some(*line),
        _ => None,
    });
    editor.show_run(
        serde_wasm_bindgen::to_value(&figures).expect("figures are plain data"),
        &breakpoints.collect::<Vec<_>>(),
    );
}

fn current_line(state: &State) -> Option<u32> {
    let row = row_at(&state.shader()?.code, state.shown_overlay()?.current?)?;
    Some(source_map::place_in(state.source_map()?, row, &state.work.tabs.shown().name)?.line)
}

fn highlight(editor: &CodeMirror, state: &State) {
    let own = |lines: &Option<Lines>| {
        lines
            .as_ref()
            .filter(|lines| lines.file == state.work.tabs.shown().name)
            .map_or((0, 0), |it| (it.first, it.last))
    };
    let (first, last) = own(&state.selected_lines);
    editor.highlight(first, last, own(&state.pointed_line).0, current_line(state).unwrap_or(0));
}

#[derive(Properties, PartialEq)]
pub(super) struct ViewerProps {
    pub id: &'static str,
    pub label: &'static str,
    pub text: Rc<str>,
}

/// Read-only text, which keeps its scroll position when it changes.
#[component]
pub(super) fn Viewer(ViewerProps { id, label, text }: &ViewerProps) -> Html {
    let parent = use_node_ref();
    let viewer = use_code_mirror(parent.clone(), label, None);
    use_effect_with(text.clone(), move |text| viewer.with(|viewer| viewer.replace(text)));
    html! { <div id={*id} class="body" ref={parent} /> }
}
