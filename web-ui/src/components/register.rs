//! A register's word as hexadecimal, as a diagram of its bits, and as fields with what their values mean.

use std::rc::Rc;

use wavescope_core::ShaderReport;
use wavescope_core::registers::{DecodedField, DecodedRegister};
use yew::prelude::*;

use super::controls::{Number, when_some};
use crate::source_map::HUES;

const COLUMNS: [&str; 4] = ["Field", "Bits", "Value", "Meaning"];

/// Gets a field's name and the value that was typed for it.
pub type FieldChange = Callback<(String, u32)>;

#[derive(Properties, PartialEq)]
pub struct RegistersProps {
    pub shader: Rc<ShaderReport>,
}

/// A shader's registers, with the PGM_RSRC ones first and open.
#[component]
pub fn Registers(RegistersProps { shader }: &RegistersProps) -> Html {
    let is_main = |register: &DecodedRegister| register.name.contains("PGM_RSRC");
    let mut registers: Vec<_> = shader.registers.iter().collect();
    registers.sort_by_key(|register| !is_main(register));
    html! {
        <div class="body" tabindex="0">
            if registers.is_empty() {
                <div class="placeholder">{ "This input does not say how it is launched." }</div>
            }
            { for registers.into_iter().map(|it| html! { <Register register={it.clone()} open={is_main(it)} /> }) }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct RegisterProps {
    register: DecodedRegister,
    open: bool,
}

/// A component of its own, since most edits change no register.
#[component]
fn Register(RegisterProps { register, open }: &RegisterProps) -> Html {
    html! {
        <details class="register" open={*open}>
            <summary>{ heading(register) }</summary>
            { contents(register, None) }
        </details>
    }
}

pub fn hexadecimal(word: u32) -> String {
    format!("{word:#010x}")
}

pub fn heading(register: &DecodedRegister) -> Html {
    html! { <><strong>{ &register.name }</strong>{ " " }<code class="word">{ hexadecimal(register.value) }</code></> }
}

/// The diagram and the fields, whose values can be typed if there is someone to tell.
pub fn contents(register: &DecodedRegister, on_change: Option<&FieldChange>) -> Html {
    let rows = register.fields.iter().enumerate().map(|(index, field)| field_row(index, field, on_change));
    html! {
        <>
            { diagram(register) }
            if register.reserved_bits != 0 {
                <p class="reserved-note">{ "Reserved bits are set: " }{ hexadecimal(register.reserved_bits) }</p>
            }
            <table class="fields">
                <thead><tr>{ for COLUMNS.map(|title| html! { <th>{ title }</th> }) }</tr></thead>
                <tbody>{ for rows }</tbody>
            </table>
        </>
    }
}

fn diagram(register: &DecodedRegister) -> Html {
    let cell = |bit: u8| {
        let owner = register.fields.iter().enumerate().find(|(_, field)| (field.low..=field.high).contains(&bit));
        let class = classes!(
            owner.map(|(index, _)| colour(index)),
            owner.is_none_or(|(_, field)| field.high == bit).then_some("first"),
            (register.value >> bit & 1 == 1).then_some("set"),
            (register.reserved_bits >> bit & 1 == 1).then_some("reserved"),
        );
        let title = format!("Bit {bit}: {}", owner.map_or("reserved", |(_, field)| &field.name));
        let scale = (bit.is_multiple_of(4) || bit == 31).then(|| bit.to_string());
        html! { <span {class} {title} data-scale={scale}>{ register.value >> bit & 1 }</span> }
    };
    let label = format!("In binary: {:032b}", register.value);
    html! { <div class="bits" role="img" aria-label={label}>{ for (0..32).rev().map(cell) }</div> }
}

fn field_row(index: usize, field: &DecodedField, on_change: Option<&FieldChange>) -> Html {
    let bits = if field.high == field.low { field.low.to_string() } else { format!("{}:{}", field.high, field.low) };
    let value = on_change.map_or_else(|| field.value.into(), |on_change| field_input(field, on_change));
    html! {
        <tr class={classes!(colour(index), (field.value != 0).then_some("set"))} title={field.description.clone()}>
            <th scope="row">{ &field.name }</th>
            <td class="hint">{ bits }</td>
            <td class="value">{ value }</td>
            <td>
                { &field.meaning }
                if on_change.is_some() { <div class="hint">{ field.description.clone() }</div> }
            </td>
        </tr>
    }
}

fn field_input(field: &DecodedField, on_change: &FieldChange) -> Html {
    let name = field.name.clone();
    let on_change = when_some(on_change, move |value: Option<u32>| Some((name.clone(), value?)));
    let max = u32::MAX >> (31 - (field.high - field.low));
    html! { <Number label={field.name.clone()} value={field.value} {max} {on_change} /> }
}

fn colour(field_index: usize) -> &'static str {
    HUES[field_index % HUES.len()]
}
