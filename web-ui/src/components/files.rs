//! Opening the user's files, from a dialog or by dropping them anywhere on the page.

use gloo::file::futures::read_as_bytes;
use wavescope_core::input::MAX_FILE_BYTES;
use web_sys::{Element, FileList, HtmlInputElement};
use yew::prelude::*;

use super::{Store, StoreProps};
use crate::document::Document;
use crate::state::Action;

/// At one time.
const MOST_FILES: usize = 64;

#[component]
pub(super) fn OpenButton(StoreProps { store }: &StoreProps) -> Html {
    let store = store.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        open_all(&store, input.files());
        // Otherwise choosing the same file again, after it changed on disk, would not count as a change.
        input.set_value("");
    };
    html! {
        <label class="button">{ "Open…" }<input type="file" multiple=true class="unseen" {onchange} /></label>
    }
}

#[derive(Properties, PartialEq)]
pub(super) struct DropZoneProps {
    pub store: Store,
    pub children: Html,
}

#[component]
pub(super) fn DropZone(DropZoneProps { store, children }: &DropZoneProps) -> Html {
    let hovering = use_state_eq(|| false);
    let set_hovering = |value| {
        let hovering = hovering.clone();
        // Dragged text is left to the editor.
        Callback::from(move |event: DragEvent| {
            if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
                hovering.set(value);
            }
        })
    };
    let store = store.clone();
    let ondrop = set_hovering(false).reform(move |event: DragEvent| {
        // The inputs of a run take the files that are dropped on them.
        if !matches!(event.target_unchecked_into::<Element>().closest(".takes-files"), Ok(Some(_))) {
            open_all(&store, event.data_transfer().and_then(|data| data.files()));
        }
        event
    });
    html! {
        <div class="app" ondragover={set_hovering(true)} {ondrop}>
            { children.clone() }
            <div class="drop-hint" hidden={!*hovering} ondragleave={set_hovering(false)}>
                { "Drop GLSL, WGSL, SPIR-V, .pipe files, AMD assembly or ELF code objects" }
            </div>
        </div>
    }
}

fn open_all(store: &Store, files: Option<FileList>) {
    let Some(files) = files.map(gloo::file::FileList::from).filter(|files| !files.is_empty()) else { return };
    let dispatcher = store.dispatcher();
    wasm_bindgen_futures::spawn_local(async move {
        let (mut documents, mut refusals) = (Vec::new(), Vec::new());
        for file in files.iter().take(MOST_FILES) {
            match read(file).await {
                Ok(bytes) => documents.push(Document::new(&file.name(), &bytes)),
                Err(cause) => refusals.push(format!("{} was not opened: {cause}", file.name())),
            }
        }
        if files.len() > MOST_FILES {
            refusals.push(format!("Only the first {MOST_FILES} files were opened."));
        }
        dispatcher.dispatch(Action::Open(documents));
        dispatcher.dispatch(Action::Notify((!refusals.is_empty()).then(|| refusals.join(" ").into())));
    });
}

async fn read(file: &gloo::file::File) -> Result<Vec<u8>, String> {
    if file.size() > MAX_FILE_BYTES as u64 {
        return Err(format!("it is larger than {} MiB.", MAX_FILE_BYTES >> 20));
    }
    read_as_bytes(file).await.map_err(|error| error.to_string())
}
