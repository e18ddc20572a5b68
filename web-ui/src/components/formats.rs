//! The form for the pipeline state that most changes a shader's code: vertex formats and colour formats.

use wavescope_core::{ColourTarget, Format, PipelineState, VertexAttribute};
use yew::prelude::*;

use super::controls::{Number, checkbox, popover, select, when_some};

const MOST_ATTRIBUTES: u32 = 32;
const MOST_TARGETS: u32 = 8;
const MOST_CONTROL_POINTS: u32 = 32;
const LARGEST_OFFSET: u32 = 2047;

#[derive(Properties, PartialEq)]
pub(super) struct FormatsProps {
    pub state: PipelineState,
    pub on_change: Callback<PipelineState>,
}

#[component]
pub(super) fn FormatsMenu(props: &FormatsProps) -> Html {
    let state = &props.state;
    let next_attribute = (0..MOST_ATTRIBUTES).find(|&location| state.vertex_attribute(location).is_none());
    let next_target = (0..MOST_TARGETS).find(|&location| state.colour_target(location).is_none());
    let add_attribute = props.edit(move |state, _: MouseEvent| {
        let attribute = |location| VertexAttribute { location, binding: location, format: usual_format(), offset: 0 };
        state.vertex_attributes.extend(next_attribute.map(attribute));
    });
    let add_target = props.edit(move |state, _: MouseEvent| {
        state.colour_targets.extend(next_target.map(|location| ColourTarget::new(location, usual_format())));
    });
    let set_points = props.edit(|state, points| state.patch_control_points = points);
    let body = html! {
        <>
            <div class="field">
                <h3>{ "Vertex attributes" }</h3>
                <button class="button small" disabled={next_attribute.is_none()} onclick={add_attribute}>{ "Add attribute" }</button>
            </div>
            if state.vertex_attributes.is_empty() {
                <p class="hint">{ "With none, each input has a buffer of its own with 32-bit components." }</p>
            } else {
                { table(&["Location", "Format", "Binding", "Offset"], (0..state.vertex_attributes.len()).map(|it| props.attribute(it))) }
            }
            <div class="field">
                <h3>{ "Colour targets" }</h3>
                <button class="button small" disabled={next_target.is_none()} onclick={add_target}>{ "Add target" }</button>
            </div>
            if state.colour_targets.is_empty() {
                <p class="hint">{ "With none, each output has 32-bit components." }</p>
            } else {
                { table(&["Location", "Format"], (0..state.colour_targets.len()).map(|it| props.target(it))) }
            }
            <label class="field">
                <span>{ "Patch control points" }</span>
                <Number label="Patch control points" value={state.patch_control_points} min=1 max={MOST_CONTROL_POINTS} placeholder="auto" on_change={set_points} />
            </label>
            <p class="hint">{ "A .pipe file brings its own state, which replaces this." }</p>
        </>
    };
    let count = state.vertex_attributes.len() + state.colour_targets.len();
    popover("formats", "Formats", (count > 0).then(|| count.to_string()), body)
}

impl FormatsProps {
    /// A callback that reports the state as `change` leaves it.
    fn edit<T: 'static>(&self, change: impl Fn(&mut PipelineState, T) + 'static) -> Callback<T> {
        let current = self.state.clone();
        self.on_change.reform(move |input| {
            let mut state = current.clone();
            change(&mut state, input);
            state
        })
    }

    fn attribute(&self, index: usize) -> Html {
        let VertexAttribute { location, binding, format, offset } = self.state.vertex_attributes[index];
        let name = format!("attribute {}", index + 1);
        let field = |label: &str, value, max, field: fn(&mut VertexAttribute) -> &mut u32| {
            let on_change = self.edit(move |state, value| *field(&mut state.vertex_attributes[index]) = value);
            number(format!("{label} of {name}"), value, max, &on_change)
        };
        html! {
            <tr>
                { field("Location", location, MOST_ATTRIBUTES - 1, |it| &mut it.location) }
                { format_cell(&name, format, self.edit(move |state, it| state.vertex_attributes[index].format = it)) }
                { field("Binding", binding, MOST_ATTRIBUTES - 1, |it| &mut it.binding) }
                { field("Offset", offset, LARGEST_OFFSET, |it| &mut it.offset) }
                { remove(&name, self.edit(move |state, _| _ = state.vertex_attributes.remove(index))) }
            </tr>
        }
    }

    fn target(&self, index: usize) -> Html {
        let ColourTarget { location, format, blend, .. } = self.state.colour_targets[index];
        let name = format!("target {}", index + 1);
        let set_location = self.edit(move |state, it| state.colour_targets[index].location = it);
        let set_blend = self.edit(move |state, blend| {
            let target = &mut state.colour_targets[index];
            (target.blend, target.blend_reads_alpha) = (blend, blend);
        });
        html! {
            <tr>
                { number(format!("Location of {name}"), location, MOST_TARGETS - 1, &set_location) }
                { format_cell(&name, format, self.edit(move |state, it| state.colour_targets[index].format = it)) }
                <td>{ checkbox("Alpha blend", blend, false, set_blend) }</td>
                { remove(&name, self.edit(move |state, _| _ = state.colour_targets.remove(index))) }
            </tr>
        }
    }
}

fn usual_format() -> Format {
    "R8G8B8A8_UNORM".parse().expect("Vulkan has this format")
}

fn table(headings: &[&'static str], rows: impl Iterator<Item = Html>) -> Html {
    html! {
        <table>
            <thead><tr>{ for headings.iter().map(|&it| html! { <th>{ it }</th> }) }</tr></thead>
            <tbody>{ for rows }</tbody>
        </table>
    }
}

fn number(label: String, value: u32, max: u32, on_change: &Callback<u32>) -> Html {
    html! { <td><Number {label} {value} {max} on_change={when_some(on_change, |value| value)} /></td> }
}

fn format_cell(owner: &str, format: Format, on_pick: Callback<Format>) -> Html {
    let formats = Format::all().map(|format| (format, format.to_string()));
    html! { <td>{ select(format!("Format of {owner}"), format, formats, on_pick) }</td> }
}

fn remove(owner: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <td>{ super::controls::icon_button("×", format!("Remove {owner}"), onclick) }</td> }
}
