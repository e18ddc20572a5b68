//! The form for a run's dimensions and inputs. What is left empty shows its default.

use wavescope_run::{Entry, Form, Group, PATTERNS, Picture, Settings, Slot, Source, TEXTURES, Upload};
use web_sys::{FileList, HtmlInputElement};
use yew::prelude::*;

use super::Run;
use crate::components::action;
use crate::components::controls::{Number, select, value_of};
use crate::run::state::Action;
use crate::run::uploads;
use crate::state as page;

/// Of a long block, the rest keep their defaults.
const MOST_ENTRIES: usize = 200;
/// What the form accepts.
const MOST_VERTICES: u32 = 1 << 16;
const MOST_ELEMENTS: u32 = 1 << 24;
const LARGEST_BUDGET: u32 = 100_000_000;

fn edit(change: impl FnOnce(&mut Settings) + 'static) -> page::Action {
    page::Action::EditRun(Box::new(change))
}

pub fn view(run: &Run) -> Html {
    let Some(form) = &run.state.form else { return Html::default() };
    let is_default = *run.store.run.settings == Settings::default();
    html! {
        <>
            <section>
                <div class="caption">
                    <h3>{ "Launch" }</h3>
                    <button
                        class="button small tools"
                        disabled={is_default}
                        onclick={action(&run.store, |_| edit(|settings| *settings = Settings::default()))}
                    >
                        { "Reset all" }
                    </button>
                </div>
                { dimensions(run, form) }
            </section>
            for inputs in &form.inputs { { group(run, inputs) } }
            <datalist id="patterns">
                for (pattern, meaning) in PATTERNS { <option value={pattern} label={meaning} /> }
            </datalist>
        </>
    }
}

fn dimensions(run: &Run, form: &Form) -> Html {
    type Setter = fn(&mut Settings, Vec<u32>);
    let row = |name: &'static str, values: Option<&[u32]>, max: u32, set: Setter| {
        let values = values?.to_vec();
        let number = |(axis, &value): (usize, &u32)| {
            let label = if values.len() > 1 { format!("{name} {}", ["X", "Y", "Z"][axis]) } else { name.into() };
            let old = values.clone();
            let on_change = run.callback(move |run, new: Option<u32>| {
                let Some(new) = new else { return };
                let mut values = old.clone();
                values[axis] = new;
                run.store.dispatch(edit(move |settings| set(settings, values)));
            });
            html! { <Number {label} {value} min=1 {max} {on_change} /> }
        };
        Some(
            html! { <div class="entry"><span>{ name }</span><span class="numbers">{ for values.iter().enumerate().map(number) }</span></div> },
        )
    };
    // The settings are ahead of the form while the worker is busy.
    let settings = &run.store.run.settings;
    let (groups, size) =
        (form.groups.map(|it| settings.groups.unwrap_or(it)), form.size.map(|it| settings.size.unwrap_or(it)));
    let single = |own: Option<u32>, default: Option<u32>| default.map(|default| [own.unwrap_or(default)]);
    let (vertices, elements) = (single(settings.vertices, form.vertices), single(settings.elements, form.elements));
    let budget = [settings.budget.unwrap_or(form.budget).try_into().unwrap_or(u32::MAX)];
    html! {
        <>
            { row("Workgroups", groups.as_ref().map(|it| &it[..]), u16::MAX.into(), |it, new| it.groups = new.try_into().ok()) }
            { row("Picture size", size.as_ref().map(|it| &it[..]), Picture::MOST_ACROSS, |it, new| it.size = new.try_into().ok()) }
            { row("Vertices", vertices.as_ref().map(|it| &it[..]), MOST_VERTICES, |it, new| it.vertices = Some(new[0])) }
            { row("Array length", elements.as_ref().map(|it| &it[..]), MOST_ELEMENTS, |it, new| it.elements = Some(new[0])) }
            { row("Instructions per workgroup", Some(&budget), LARGEST_BUDGET, |it, new| it.budget = Some(new[0].into())) }
        </>
    }
}

fn group(run: &Run, &Group { slot, ref title, source, ref entries }: &Group) -> Html {
    let takes_files = source != Source::Values;
    let uploaded = run.store.run.settings.uploads.get(&slot);
    let ondrop = takes_files.then(|| on_drop(run, slot, source));
    let onchange = run.callback(move |run, event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        upload(run, slot, source, input.files());
        input.set_value("");
    });
    let remove = action(&run.store, move |_| edit(move |settings| _ = settings.uploads.remove(&slot)));
    let (verb, accept) = if source == Source::Texture { ("Picture…", Some("image/*")) } else { ("File…", None) };
    html! {
        <section class={classes!(takes_files.then_some("takes-files"))} aria-label={title.clone()} {ondrop}>
            <div class="caption">
                <h3>{ title }</h3>
                if let Some(uploaded) = uploaded {
                    <button class="button small tools" onclick={remove}>{ format!("Remove {}", describe(uploaded)) }</button>
                } else if takes_files {
                    <label class="button small tools" title="Choose or drop one file for each array element">
                        { verb }<input type="file" class="unseen" multiple=true {accept} {onchange} />
                    </label>
                }
            </div>
            if source != Source::Texture || uploaded.is_none() {
                for shown in entries.iter().take(MOST_ENTRIES) { { entry(run, shown, source, uploaded.is_some()) } }
            }
        </section>
    }
}

fn describe(uploads: &[Upload]) -> String {
    match uploads {
        [Upload::Bytes(bytes)] => format!("the file of {} bytes", bytes.len()),
        [Upload::Picture(Picture { size: [width, height], .. })] => format!("the {width} × {height} picture"),
        _ => format!("the {} files", uploads.len()),
    }
}

fn entry(run: &Run, Entry { name, ty, default }: &Entry, source: Source, has_file: bool) -> Html {
    let (value, key) = (run.store.run.settings.values.get(name), name.clone());
    let set = action(&run.store, move |text: String| {
        let key = key.clone();
        edit(move |settings| {
            _ = if text.is_empty() { settings.values.remove(&key) } else { settings.values.insert(key, text) }
        })
    });
    let control = if source == Source::Texture {
        let current = TEXTURES.into_iter().find(|texture| texture == value.unwrap_or(default)).unwrap_or_default();
        select(name.clone(), current, TEXTURES.map(|texture| (texture, texture)), set.reform(String::from))
    } else {
        let placeholder = if has_file { "from the file".into() } else { default.clone() };
        let (value, oninput) = (value.cloned().unwrap_or_default(), set.reform(|event: InputEvent| value_of(&event)));
        html! { <input type="text" list="patterns" spellcheck="false" aria-label={name.clone()} {placeholder} {value} {oninput} /> }
    };
    html! { <div class="entry"><span><code>{ name }</code><span class="hint">{ ty }</span></span>{ control }</div> }
}

pub fn on_drop(run: &Run, slot: Slot, source: Source) -> Callback<DragEvent> {
    run.callback(move |run, event: DragEvent| {
        upload(run, slot, source, event.data_transfer().and_then(|it| it.files()))
    })
}

fn upload(run: &Run, slot: Slot, source: Source, files: Option<FileList>) {
    let Some(files) = files.map(gloo::file::FileList::from).filter(|files| !files.is_empty()) else { return };
    let (state, store) = (run.state.dispatcher(), run.store.dispatcher());
    wasm_bindgen_futures::spawn_local(async move {
        let mut read = Vec::new();
        for file in files.iter() {
            match uploads::read(file, source).await {
                Ok(upload) => read.push(upload),
                Err(cause) => return state.dispatch(Action::Refuse(cause)),
            }
        }
        store.dispatch(edit(move |settings| _ = settings.uploads.insert(slot, read)));
    });
}
