//! The form for the pipeline state that most changes a shader's code: vertex formats and colour formats.

use wavescope_core::{ColourTarget, Format, PipelineState, VertexAttribute};
use yew::prelude::*;

use super::controls::{Number, checkbox, icon_button, popover, select, when_some};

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
    let body = html! {
        <>
            { props.attributes() }
            { props.targets() }
            <label class="field">
                <span>{ "Patch control points" }</span>
                <Number
                    label="Patch control points"
                    value={state.patch_control_points}
                    min=1
                    max={MOST_CONTROL_POINTS}
                    placeholder="auto"
                    on_change={props.edit(|state, points| state.patch_control_points = points)}
                />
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

    fn attributes(&self) -> Html {
        let free = (0..MOST_ATTRIBUTES).find(|&location| self.state.vertex_attribute(location).is_none());
        let add = free.map(|location| {
            let attribute = VertexAttribute { location, binding: location, format: usual_format(), offset: 0 };
            self.edit(move |state, _| state.vertex_attributes.push(attribute))
        });
        let rows = (0..self.state.vertex_attributes.len()).map(|index| self.attribute(index));
        let default = "With none, each input has a buffer of its own with 32-bit components.";
        let table = table(&["Location", "Format", "Binding", "Offset"], rows, default);
        html! { <>{ heading("Vertex attributes", "Add attribute", add) }{ table }</> }
    }

    fn targets(&self) -> Html {
        let free = (0..MOST_TARGETS).find(|&location| self.state.colour_target(location).is_none());
        let add = free.map(|location| {
            self.edit(move |state, _| state.colour_targets.push(ColourTarget::new(location, usual_format())))
        });
        let rows = (0..self.state.colour_targets.len()).map(|index| self.target(index));
        let table = table(&["Location", "Format"], rows, "With none, each output has 32-bit components.");
        html! { <>{ heading("Colour targets", "Add target", add) }{ table }</> }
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

fn heading(title: &'static str, adding: &'static str, onclick: Option<Callback<MouseEvent>>) -> Html {
    let disabled = onclick.is_none();
    html! {
        <div class="field"><h3>{ title }</h3><button class="button small" {disabled} {onclick}>{ adding }</button></div>
    }
}

/// Without rows, it says what holds instead.
fn table(headings: &[&'static str], rows: impl ExactSizeIterator<Item = Html>, default: &'static str) -> Html {
    if rows.len() == 0 {
        return html! { <p class="hint">{ default }</p> };
    }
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
    html! { <td>{ icon_button("×", format!("Remove {owner}"), onclick) }</td> }
}
