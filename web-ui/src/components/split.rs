//! Two panes with a handle between them, which the pointer or the arrow keys move. Its place is remembered.

use web_sys::Element;
use yew::prelude::*;

use crate::preferences;

/// The first pane's share is in tenths of a percent.
const WHOLE: i32 = 1000;
const SMALLEST: i32 = 150;
const KEY_STEP: i32 = 20;

#[derive(Properties, PartialEq)]
pub(super) struct SplitProps {
    /// What the handle is called, and remembered by.
    pub name: &'static str,
    /// The first pane's, in percent, until the handle is moved.
    pub share: i32,
    #[prop_or_default]
    pub is_stacked: bool,
    #[prop_or_default]
    pub hidden: bool,
    pub first: Html,
    pub second: Html,
}

#[component]
pub(super) fn Split(&SplitProps { name, share, is_stacked, hidden, ref first, ref second }: &SplitProps) -> Html {
    let (node, render) = (use_node_ref(), use_force_update());
    let usual = share * 10;
    let kept = use_memo(name, |name| std::cell::Cell::new(preferences::get(name).and_then(|it| it.parse().ok())));
    let share = kept.get().unwrap_or(usual).clamp(SMALLEST, WHOLE - SMALLEST);
    let resize = Callback::from(move |share: i32| {
        kept.set(Some(share));
        preferences::set(name, &share.to_string());
        render.force_update();
    });

    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        drop(event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id()));
    };
    let onpointermove = super::controls::when_some(&resize, {
        let node = node.clone();
        move |event: PointerEvent| dragged_share(&node.cast()?, &event, is_stacked)
    });
    let onkeydown = super::controls::when_some(&resize, move |event: KeyboardEvent| {
        let share = match &*event.key() {
            "ArrowLeft" | "ArrowUp" => share - KEY_STEP,
            "ArrowRight" | "ArrowDown" => share + KEY_STEP,
            "Enter" => usual,
            _ => return None,
        };
        event.prevent_default();
        Some(share)
    });
    html! {
        <div ref={node} class={classes!("split", is_stacked.then_some("stacked"))} {hidden}>
            <div class="part" style={format!("flex-grow: {share}")}>{ first.clone() }</div>
            <div
                class="handle"
                role="separator"
                tabindex="0"
                aria-label={name}
                aria-orientation={if is_stacked { "horizontal" } else { "vertical" }}
                aria-valuenow={(share / 10).to_string()}
                ondblclick={resize.reform(move |_| usual)}
                {onpointerdown}
                {onpointermove}
                {onkeydown}
            />
            <div class="part" style={format!("flex-grow: {}", WHOLE - share)}>{ second.clone() }</div>
        </div>
    }
}

fn dragged_share(split: &Element, event: &PointerEvent, is_stacked: bool) -> Option<i32> {
    event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id()).then(|| {
        let frame = split.get_bounding_client_rect();
        let fraction = if is_stacked {
            (f64::from(event.client_y()) - frame.top()) / frame.height()
        } else {
            (f64::from(event.client_x()) - frame.left()) / frame.width()
        };
        (fraction * f64::from(WHOLE)) as i32
    })
}
