//! Opening the user's files, from a dialog or by dropping them anywhere on the page.

use gloo::file::futures::read_as_bytes;
use wavescope_core::input::MAX_FILE_BYTES;
use web_sys::{FileList, HtmlInputElement};
use yew::prelude::*;

use super::{Store, StoreProps};
use crate::document::Document;
use crate::state::Action;

#[component]
pub(super) fn OpenButton(StoreProps { store }: &StoreProps) -> Html {
    let store = store.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        open_first(&store, input.files());
        // Otherwise choosing the same file again, after it changed on disk, would not count as a change.
        input.set_value("");
    };
    html! {
        <label class="button">{ "Open…" }<input type="file" class="unseen" {onchange} /></label>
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
        open_first(&store, event.data_transfer().and_then(|data| data.files()));
        event
    });
    html! {
        <div class="app" ondragover={set_hovering(true)} {ondrop}>
            { children.clone() }
            <div class="drop-hint" hidden={!*hovering} ondragleave={set_hovering(false)}>
                { "Drop GLSL, SPIR-V, AMD assembly or an ELF code object" }
            </div>
        </div>
    }
}

fn open_first(store: &Store, files: Option<FileList>) {
    let Some(files) = files else { return };
    let Some(file) = files.get(0).map(gloo::file::File::from) else { return };
    let has_more = files.length() > 1;
    let dispatcher = store.dispatcher();
    wasm_bindgen_futures::spawn_local(async move {
        let name = file.name();
        let notice = match read(&file).await {
            Ok(bytes) => {
                dispatcher.dispatch(Action::Open(Document::new(&name, &bytes)));
                has_more.then(|| format!("The playground takes one file at a time, so only {name} was opened."))
            }
            Err(cause) => Some(format!("{name} was not opened: {cause}")),
        };
        dispatcher.dispatch(Action::Notify(notice.map(Into::into)));
    });
}

async fn read(file: &gloo::file::File) -> Result<Vec<u8>, String> {
    if file.size() > MAX_FILE_BYTES as u64 {
        return Err(format!("it is larger than {} MiB.", MAX_FILE_BYTES >> 20));
    }
    read_as_bytes(file).await.map_err(|error| error.to_string())
}
