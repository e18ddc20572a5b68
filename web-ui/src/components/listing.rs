//! The machine code, coloured by unit. Only the rows in and near view are in the document.

use std::ops::Range;
use std::rc::Rc;

use wavescope_core::{CodeLine, ShaderReport, Unit};
use web_sys::Element;
use yew::prelude::*;

use crate::syntax::{self, Token};

const ROW_PIXELS: usize = 20;
/// More than the tallest screen shows.
const ROWS_IN_VIEW: usize = 140;
/// Rows come and go in steps of this many, and at least as many wait above and below the view.
const STEP_ROWS: usize = 20;

const LEGEND: [(Unit, &str); 7] = [
    (Unit::Valu, "VALU"),
    (Unit::Salu, "SALU"),
    (Unit::Vmem, "VMEM"),
    (Unit::Smem, "SMEM"),
    (Unit::Lds, "LDS"),
    (Unit::Export, "Export"),
    (Unit::Branch, "Branch"),
];

#[derive(Properties, PartialEq)]
pub struct ListingProps {
    pub shader: Rc<ShaderReport>,
    pub show_words: bool,
}

#[component]
pub fn Listing(ListingProps { shader, show_words }: &ListingProps) -> Html {
    let step = use_state_eq(|| 0);
    let code = &shader.code;
    let rows = rendered_rows(*step, code.len());
    let onscroll = move |event: Event| {
        step.set(event.target_unchecked_into::<Element>().scroll_top() as usize / (ROW_PIXELS * STEP_ROWS));
    };
    let most_words = code.iter().map(|line| line.words.len()).max().unwrap_or(0);
    let style = format!(
        "--row: {ROW_PIXELS}px; --rows-above: {}; --rows-below: {}; --words: {most_words}",
        rows.start,
        code.len() - rows.end
    );
    html! {
        <>
            <div class="body listing" tabindex="0" role="group" aria-label="Instructions" {onscroll}>
                <div class="rows" {style}>{ for code[rows].iter().map(|line| row(line, *show_words)) }</div>
            </div>
            <footer class="legend">
                { for LEGEND.map(|(unit, name)| html! { <span class={unit_class(unit)}>{ name }</span> }) }
            </footer>
        </>
    }
}

/// The listing as an assembler takes it.
pub fn plain_text(code: &[CodeLine]) -> String {
    code.iter().flat_map(|line| [if line.unit == Unit::Label { "" } else { "    " }, &line.text, "\n"]).collect()
}

/// The scroll position may be that of a longer listing which this one has just replaced.
fn rendered_rows(step: usize, total: usize) -> Range<usize> {
    let count = ROWS_IN_VIEW + 3 * STEP_ROWS;
    let end = (step.saturating_sub(1) * STEP_ROWS + count).min(total);
    end.saturating_sub(count)..end
}

fn row(line: &CodeLine, show_words: bool) -> Html {
    let (mnemonic, operands) = line.text.split_at(line.text.find(' ').unwrap_or(line.text.len()));
    // The styles draw the margin from attributes, which keeps it out of selected text.
    let offset = (line.unit != Unit::Label).then(|| format!("{:04x}", line.offset));
    let source_line = line.line.filter(|_| line.file.is_none()).map(|line| line.to_string());
    html! {
        <div class="row">
            <span class="source-line" title="Source line" data-text={source_line} />
            <span class="offset" title="Byte offset" data-text={offset} />
            if show_words { <span class="words">{ line.words.join(" ") }</span> }
            <code>
                <span class={classes!("mnemonic", unit_class(line.unit))}>{ mnemonic }</span>
                { for syntax::tokens(operands).map(operand) }
            </code>
        </div>
    }
}

fn operand((token, text): (Token, &str)) -> Html {
    let class = match token {
        Token::VectorRegister => "vgpr",
        Token::ScalarRegister => "sgpr",
        Token::Number => "number",
        Token::Other => return text.into(),
    };
    html! { <span {class}>{ text }</span> }
}

fn unit_class(unit: Unit) -> &'static str {
    match unit {
        Unit::Valu => "valu",
        Unit::Salu => "salu",
        Unit::Vmem => "vmem",
        Unit::Smem => "smem",
        Unit::Lds => "lds",
        Unit::Export => "export",
        Unit::Branch | Unit::Control => "branch",
        Unit::Wait => "wait",
        Unit::Label => "label",
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn the_rendered_rows_cover_the_view_and_stay_few() {
        for total in [0, 1, 199, 201, 5000] {
            for top in 0..total {
                let rows = rendered_rows(top / STEP_ROWS, total);
                assert!(rows.start <= top && rows.end >= total.min(top + ROWS_IN_VIEW), "row {top} of {total}");
                assert!(rows.len() <= 200 && rows.end <= total);
            }
        }
        assert_eq!(rendered_rows(400, 30), 0..30);
    }
}
