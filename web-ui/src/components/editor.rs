//! The binding to the code editor of `web-ui/editor/editor.ts`. The editor owns the text while it is being edited.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use wavescope_core::Diagnostic;
use web_sys::HtmlElement;
use yew::prelude::*;

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    #[wasm_bindgen(js_name = Editor)]
    type CodeMirror;

    #[wasm_bindgen(constructor, js_class = "Editor")]
    fn new(parent: &HtmlElement, on_edit: &JsValue) -> CodeMirror;

    #[wasm_bindgen(method)]
    fn open(this: &CodeMirror, text: &str);

    #[wasm_bindgen(method)]
    fn mark(this: &CodeMirror, messages: JsValue);

    #[wasm_bindgen(method)]
    fn reveal(this: &CodeMirror, line: u32, column: Option<u32>);

    #[wasm_bindgen(method)]
    fn destroy(this: &CodeMirror);
}

/// Lets the editor's parent move its cursor.
#[derive(Clone, Default)]
pub(super) struct EditorHandle(Rc<RefCell<Option<CodeMirror>>>);

impl PartialEq for EditorHandle {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl EditorHandle {
    pub fn reveal(&self, line: u32, column: Option<u32>) {
        self.with(|editor| editor.reveal(line, column));
    }

    fn with(&self, act: impl FnOnce(&CodeMirror)) {
        self.0.borrow().as_ref().map(act);
    }
}

#[derive(Properties, PartialEq)]
pub(super) struct EditorProps {
    pub handle: EditorHandle,
    /// Read only when the editor appears and when `opening` changes.
    pub text: Rc<str>,
    pub opening: u32,
    pub diagnostics: Rc<[Diagnostic]>,
    /// The first one given is used throughout.
    pub on_edit: Callback<Rc<str>>,
}

#[component]
pub(super) fn Editor(props: &EditorProps) -> Html {
    let parent = use_node_ref();
    let on_edit = props.on_edit.clone();
    use_effect_with((props.handle.clone(), parent.clone()), |(handle, parent)| {
        let on_edit = Closure::<dyn Fn(String)>::new(move |text: String| on_edit.emit(text.into()));
        handle.0.replace(parent.cast().map(|parent| CodeMirror::new(&parent, on_edit.as_ref())));
        let handle = handle.clone();
        move || {
            handle.with(CodeMirror::destroy);
            drop(on_edit);
        }
    });

    let (handle, text) = (props.handle.clone(), props.text.clone());
    use_effect_with(props.opening, move |_| handle.with(|editor| editor.open(&text)));

    let handle = props.handle.clone();
    // Edits move and delete marks, so those of each compile are set afresh, even if they equal the last ones.
    use_effect_with((Rc::as_ptr(&props.diagnostics), props.diagnostics.clone()), move |(_, diagnostics)| {
        let placed: Vec<_> = diagnostics.iter().filter(|diagnostic| diagnostic.line.is_some()).collect();
        let messages = serde_wasm_bindgen::to_value(&placed).expect("diagnostics are plain data");
        handle.with(|editor| editor.mark(messages));
    });

    html! { <div id="editor" ref={parent} /> }
}
