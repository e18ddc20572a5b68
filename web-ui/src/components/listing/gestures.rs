//! What the pointer and the keys do in the listing. Its one element listens for all rows.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsCast;
use wavescope_core::{ShaderReport, Unit};
use web_sys::Element;
use yew::prelude::*;

use super::ListingProps;
use crate::components::hooks::ROW_PIXELS;
use crate::overlay::Place;
use crate::state::{Action, Selection};
use crate::syntax;

#[derive(Clone)]
pub(super) struct Gestures {
    shader: Rc<ShaderReport>,
    /// The next key may come before the last one has been rendered, so each gesture updates this too.
    selection: Rc<RefCell<Option<Selection>>>,
    on_action: Callback<Action>,
    on_breakpoint: Option<Callback<Place>>,
}

impl Gestures {
    pub fn new(props: &ListingProps) -> Self {
        Gestures {
            shader: props.shader.clone(),
            selection: Rc::new(props.marks.selection.clone().into()),
            on_action: props.on_action.clone(),
            on_breakpoint: props.overlay.as_ref().and_then(|overlay| overlay.on_breakpoint.clone()),
        }
    }

    pub fn listener<E: 'static>(&self, handle: fn(&Self, &E) -> Option<()>) -> Callback<E> {
        let gestures = self.clone();
        Callback::from(move |event| handle(&gestures, &event).unwrap_or_default())
    }

    pub fn point(&self, event: &MouseEvent) -> Option<()> {
        self.on_action.emit(Action::PointAtRow(element_of(event).as_ref().and_then(row_of)));
        Some(())
    }

    /// A second click lets go.
    pub fn click(&self, event: &MouseEvent) -> Option<()> {
        let element = element_of(event)?;
        let (row, is) = (row_of(&element)?, |selector| element.matches(selector) == Ok(true));
        if is(".breakpoint") {
            return self.toggle_breakpoint(row);
        }
        let register = element.text_content().filter(|_| is(".vgpr, .sgpr"));
        let selection = register.map_or(Selection::Instruction(row), |name| Selection::Register(row, name.into()));
        self.select(Some(selection).filter(|new| !self.is_selected(new)));
        Some(())
    }

    pub fn press(&self, event: &KeyboardEvent) -> Option<()> {
        if event.alt_key() || event.ctrl_key() || event.meta_key() || event.shift_key() {
            return None;
        }
        let list = element_of(event)?;
        let row = self.selection.borrow().as_ref().and_then(Selection::row);
        let last = self.shader.code.len().checked_sub(1)?;
        let (top, page) = (list.scroll_top() / ROW_PIXELS as i32, list.client_height() / ROW_PIXELS as i32 - 2);
        let go = |row: i32| Some(Selection::Instruction(row.clamp(0, last as i32) as u32));
        let step = |rows: i32| go(row.map_or(top, |row| row as i32 + rows));
        let selection = match &*event.key() {
            "ArrowDown" => step(1),
            "ArrowUp" => step(-1),
            "PageDown" => step(page),
            "PageUp" => step(-page),
            "Home" => go(0),
            "End" => go(i32::MAX),
            "ArrowRight" => Some(self.next_operand(row?, false)),
            "ArrowLeft" => Some(self.next_operand(row?, true)),
            "Enter" => go(self.shader.code.get(row? as usize)?.target? as i32),
            "Escape" => None,
            "F9" => return self.toggle_breakpoint(row?),
            _ => return None,
        };
        event.prevent_default();
        self.select(selection);
        Some(())
    }

    fn select(&self, selection: Option<Selection>) {
        self.selection.replace(selection.clone());
        self.on_action.emit(Action::Select(selection));
    }

    fn is_selected(&self, selection: &Selection) -> bool {
        self.selection.borrow().as_ref() == Some(selection)
    }

    /// Goes round the row's registers, and through the whole instruction between the last and the first.
    fn next_operand(&self, row: u32, backwards: bool) -> Selection {
        let registers = self.shader.code.get(row as usize).map(|line| syntax::registers(&line.text));
        let operands = registers.into_iter().flatten().map(|name| Selection::Register(row, name.into()));
        let mut stops: Vec<_> = std::iter::once(Selection::Instruction(row)).chain(operands).collect();
        let position = stops.iter().position(|stop| self.is_selected(stop)).unwrap_or(0);
        stops.swap_remove((position + if backwards { stops.len() - 1 } else { 1 }) % stops.len())
    }

    fn toggle_breakpoint(&self, row: u32) -> Option<()> {
        let line = self.shader.code.get(row as usize).filter(|line| line.unit != Unit::Label)?;
        self.on_breakpoint.as_ref()?.emit(Place::Instruction(line.offset));
        Some(())
    }
}

fn element_of(event: &Event) -> Option<Element> {
    event.target()?.dyn_into().ok()
}

fn row_of(element: &Element) -> Option<u32> {
    element.closest("[data-row]").ok()??.get_attribute("data-row")?.parse().ok()
}
