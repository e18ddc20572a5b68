//! The bindings to `web-ui/editor/editor.ts`. The editor owns each document's text while it is being edited.

use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wavescope_core::Diagnostic;
use web_sys::HtmlElement;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    #[wasm_bindgen(js_name = Editor)]
    type CodeMirror;

    /// Without `on_edit`, the text is read-only.
    #[wasm_bindgen(constructor, js_class = "Editor")]
    fn new(parent: &HtmlElement, on_edit: Option<&js_sys::Function>) -> CodeMirror;

    #[wasm_bindgen(method)]
    fn open(this: &CodeMirror, id: u32, text: &str, open_ids: &[u32]);

    #[wasm_bindgen(method)]
    fn replace(this: &CodeMirror, text: &str);

    #[wasm_bindgen(method)]
    fn mark(this: &CodeMirror, messages: JsValue);

    #[wasm_bindgen(method)]
    fn reveal(this: &CodeMirror, line: u32, column: Option<u32>);

    #[wasm_bindgen(method)]
    fn destroy(this: &CodeMirror);
}

/// Gets the new text, and whether it replaced all of the old.
type OnEdit = Callback<(Rc<str>, bool)>;

#[derive(Clone, Default)]
struct Handle(Rc<std::cell::RefCell<Option<CodeMirror>>>);

impl Handle {
    fn with(&self, act: impl FnOnce(&CodeMirror)) {
        self.0.borrow().as_ref().map(act);
    }
}

/// Puts CodeMirror into `parent` for as long as the component lives. The first `on_edit` is used throughout.
#[hook]
fn use_code_mirror(parent: NodeRef, on_edit: Option<OnEdit>) -> Handle {
    let handle = (*use_memo((), |()| Handle::default())).clone();
    let own = handle.clone();
    use_effect_with(parent, move |parent| {
        let on_edit = on_edit.map(|on_edit| {
            Closure::<dyn Fn(String, bool)>::new(move |text: String, is_whole| on_edit.emit((text.into(), is_whole)))
        });
        let function = on_edit.as_ref().map(|closure| closure.as_ref().unchecked_ref());
        own.0.replace(parent.cast().map(|parent| CodeMirror::new(&parent, function)));
        move || {
            own.with(CodeMirror::destroy);
            drop(on_edit);
        }
    });
    handle
}

#[derive(Properties, PartialEq)]
pub(super) struct EditorProps {
    /// Each document keeps its own cursor and history, for as long as it is among `open_ids`.
    pub id: u32,
    pub open_ids: Vec<u32>,
    /// Read only when a document is first shown. A binary has none, and hides the editor.
    pub text: Option<Rc<str>>,
    pub name: Rc<str>,
    pub diagnostics: Rc<[Diagnostic]>,
    /// A count of visits, and the line and column of the last.
    pub visit: Option<(u32, u32, Option<u32>)>,
    pub on_edit: OnEdit,
}

#[component]
pub(super) fn Editor(props: &EditorProps) -> Html {
    let parent = use_node_ref();
    let editor = use_code_mirror(parent.clone(), Some(props.on_edit.clone()));

    let (handle, text, open_ids) = (editor.clone(), props.text.clone().unwrap_or_default(), props.open_ids.clone());
    use_effect_with(props.id, move |&id| handle.with(|editor| editor.open(id, &text, &open_ids)));

    let (handle, name) = (editor.clone(), props.name.clone());
    // Edits move and delete marks, so those of each compile are set afresh, even if they equal the last ones.
    use_effect_with((props.id, Rc::as_ptr(&props.diagnostics), props.diagnostics.clone()), move |(_, _, all)| {
        let own: Vec<_> = all.iter().filter(|it| it.line.is_some() && it.file.as_deref() == Some(&name)).collect();
        let messages = serde_wasm_bindgen::to_value(&own).expect("diagnostics are plain data");
        handle.with(|editor| editor.mark(messages));
    });

    use_effect_with(props.visit, move |visit| {
        if let Some((_, line, column)) = *visit {
            editor.with(|editor| editor.reveal(line, column));
        }
    });

    html! { <div id="editor" ref={parent} hidden={props.text.is_none()} /> }
}

#[derive(Properties, PartialEq)]
pub(super) struct ViewerProps {
    pub text: Rc<str>,
}

/// Read-only text, which keeps its scroll position when it changes.
#[component]
pub(super) fn Viewer(ViewerProps { text }: &ViewerProps) -> Html {
    let parent = use_node_ref();
    let viewer = use_code_mirror(parent.clone(), None);
    use_effect_with(text.clone(), move |text| viewer.with(|viewer| viewer.replace(text)));
    html! { <div id="viewer" class="body" ref={parent} /> }
}
