//! The machine code, coloured by unit and by source line. Only the rows in and near view are in the document.

mod arrows;
mod gestures;
mod row;

use std::rc::Rc;

use wavescope_core::explain::Explanation;
use wavescope_core::{CodeLine, ShaderReport, Unit};
use yew::prelude::*;

use self::arrows::Arrows;
use self::gestures::Gestures;
use super::hooks::{reveal_row, use_window};
use crate::overlay::Overlay;
use crate::state::{Action, Jump, Lines, Selection};

pub use row::instruction;

const LEGEND: [(Unit, &str, &str); 7] = [
    (Unit::Valu, "VALU", "Vector arithmetic, on every lane"),
    (Unit::Salu, "SALU", "Scalar arithmetic, once for the wave"),
    (Unit::Vmem, "VMEM", "Buffers, images and scratch, with an address for each lane"),
    (Unit::Smem, "SMEM", "Descriptors and uniforms, loaded once for the wave"),
    (Unit::Lds, "LDS", "The workgroup's shared memory"),
    (Unit::Export, "Export", "Positions, varyings and colours on their way out"),
    (Unit::Branch, "Branch", "Jumps, barriers and messages"),
];

#[derive(Properties, PartialEq)]
pub struct ListingProps {
    pub shader: Rc<ShaderReport>,
    pub show_words: bool,
    /// Its source map, cycles and pressure are drawn.
    pub explanation: Option<Rc<Explanation>>,
    pub marks: Marks,
    pub overlay: Option<Rc<Overlay>>,
    /// Gets `Select` and `PointAtRow`.
    pub on_action: Callback<Action>,
}

/// What stands out.
#[derive(Clone, PartialEq)]
pub struct Marks {
    /// The file whose line numbers the margin gives.
    pub file: Option<Rc<str>>,
    pub selected_lines: Option<Lines>,
    pub pointed_line: Option<Lines>,
    pub selection: Option<Selection>,
    /// By row. It is empty if no row has one.
    pub relations: Rc<Vec<Option<Relation>>>,
    pub jump: Option<Jump<u32>>,
}

/// What a row has to do with the selection or the search.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Writes,
    Reads,
    ReadsAndWrites,
    Awaited,
    Member,
    Found,
}

#[component]
pub fn Listing(props: &ListingProps) -> Html {
    let ListingProps { shader, marks, overlay, .. } = props;
    let (code, node) = (&shader.code, use_node_ref());
    let window = use_window(code.len());
    let arrows = use_memo(shader.clone(), |shader| Arrows::new(&shader.code));
    let most_words = use_memo(shader.clone(), |shader| shader.code.iter().map(|line| line.words.len()).max());

    use_effect_with((marks.jump, node.clone()), |(jump, node)| jump.map_or((), |jump| reveal_row(node, jump.to)));
    let current = overlay.as_ref().and_then(|overlay| row_at(code, overlay.current?));
    use_effect_with((current, node.clone()), |(row, node)| row.map_or((), |row| reveal_row(node, row)));

    let gestures = Gestures::new(props);
    let rows = row::Painter::new(props, current);
    let style = format!("--words: {}; --lanes: {};", most_words.unwrap_or(0), arrows.lanes());
    let selected = marks.selection.as_ref().and_then(Selection::row);
    html! {
        <div
            ref={node}
            class="body listing"
            tabindex="0"
            role="group"
            aria-label="Instructions"
            aria-description="Up and Down select an instruction, Left and Right its registers. Enter follows a branch."
            {style}
            onscroll={window.onscroll}
            onclick={gestures.listener(Gestures::click)}
            onkeydown={gestures.listener(Gestures::press)}
            onmouseover={gestures.listener(Gestures::point)}
            onmouseleave={gestures.listener(Gestures::point)}
        >
            { rows.headings() }
            <div class="rows" style={window.style}>
                <>{ for window.rows.clone().map(|index| rows.row(index)) }</>
                { arrows.draw(&window.rows, selected) }
            </div>
        </div>
    }
}

/// What the colours of the mnemonics mean.
pub fn legend() -> Html {
    let entries = LEGEND
        .map(|(unit, name, title)| html! { <span class={crate::syntax::unit_class(unit)} {title}>{ name }</span> });
    html! { <span class="legend">{ for entries }</span> }
}

/// The listing as an assembler takes it.
pub fn plain_text(code: &[CodeLine]) -> String {
    code.iter().flat_map(|line| [if line.unit == Unit::Label { "" } else { "    " }, &line.text, "\n"]).collect()
}

/// The row of the instruction at a byte offset. A label has the same offset, and comes before it.
pub fn row_at(code: &[CodeLine], offset: u32) -> Option<u32> {
    let row = code.partition_point(|line| line.offset <= offset).checked_sub(1)?;
    (code[row].offset == offset).then_some(row as u32)
}
