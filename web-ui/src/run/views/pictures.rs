//! The run's pictures and its heat map. A click on a pixel steps the wave that shaded it, and an image that is
//! dropped on it becomes the first texture.

use std::rc::Rc;

use wasm_bindgen::Clamped;
use wavescope_run::{Motion, Picture, Source};
use web_sys::{HtmlCanvasElement, ImageData};
use yew::prelude::*;

use super::Run;
use super::inputs::on_drop;
use crate::run::messages::{Pixels, Ran, WaveChoice};
use crate::run::uploads::context_of;

pub fn view(run: &Run, ran: &Rc<Ran>) -> Html {
    let on_pixel = ran.pixels.filter(|_| run.state.current().is_some()).map(|Pixels { program, .. }| {
        run.callback(move |run, position| run.follow(program, WaveChoice::OfPixel(position), Motion::To(0)))
    });
    let texture = run.state.form.iter().flat_map(|form| &form.inputs).find(|group| group.source == Source::Texture);
    let ondrop = texture.map(|group| on_drop(run, group.slot, group.source));
    html! {
        if !ran.pictures.is_empty() {
            <section class={classes!(ondrop.is_some().then_some("takes-files"))} {ondrop}>
                <Pictures ran={ran.clone()} {on_pixel} />
            </section>
        }
    }
}

#[derive(Properties, PartialEq)]
struct PicturesProps {
    ran: Rc<Ran>,
    on_pixel: Option<Callback<[u32; 2]>>,
}

#[component]
fn Pictures(PicturesProps { ran, on_pixel }: &PicturesProps) -> Html {
    let (chosen, canvas) = (use_state_eq(|| 0), use_node_ref());
    let shown = (*chosen).min(ran.pictures.len() - 1);
    use_effect_with((ran.clone(), shown, canvas.clone()), |(ran, shown, canvas)| {
        _ = paint(canvas, &ran.pictures[*shown].1)
    });
    let (name, Picture { size, .. }) = &ran.pictures[shown];
    let onclick = on_pixel.as_ref().map(|on_pixel| {
        let (canvas, size) = (canvas.clone(), *size);
        on_pixel.reform(move |event| pixel_under(&event, &canvas, size))
    });
    let heat = ran.pixels.filter(|_| shown + 1 == ran.pictures.len());
    html! {
        <figure class="picture">
            <button
                class="frame"
                style={format!("--aspect: {} / {}", size[0], size[1])}
                aria-label={format!("Picture of {name}")}
                disabled={onclick.is_none()}
                {onclick}
            >
                <canvas ref={canvas} />
            </button>
            <figcaption>
                <div class="segments" role="group" aria-label="Pictures">
                    for (index, (name, _)) in ran.pictures.iter().enumerate() {
                        <button
                            aria-pressed={(index == shown).to_string()}
                            onclick={let chosen = chosen.clone(); move |_| chosen.set(index)}
                        >
                            { name }
                        </button>
                    }
                </div>
                if let Some(Pixels { cycles: [cheapest, dearest], .. }) = heat {
                    <span class="hint scale" title={format!("The cheapest wave has {cheapest}")}>
                        { "0" }<span class="ramp" />{ format!("{dearest} cycles a wave") }
                    </span>
                } else if ran.pixels.is_some() {
                    <span class="hint">{ "Click a pixel to step its wave." }</span>
                }
            </figcaption>
        </figure>
    }
}

fn paint(canvas: &NodeRef, picture: &Picture) -> Option<()> {
    let context = context_of(&canvas.cast()?, picture.size).ok()?;
    let data = ImageData::new_with_u8_clamped_array(Clamped(&picture.bytes), picture.size[0]).ok()?;
    context.put_image_data(&data, 0.0, 0.0).ok()
}

/// A key has no place, so it takes the middle.
fn pixel_under(event: &MouseEvent, canvas: &NodeRef, size: [u32; 2]) -> [u32; 2] {
    let area =
        canvas.cast::<HtmlCanvasElement>().filter(|_| event.detail() > 0).map(|it| it.get_bounding_client_rect());
    let shares = area.map_or([0.5; 2], |area| {
        [
            (f64::from(event.client_x()) - area.x()) / area.width(),
            (f64::from(event.client_y()) - area.y()) / area.height(),
        ]
    });
    [0, 1].map(|axis| ((shares[axis] * f64::from(size[axis])) as u32).min(size[axis] - 1))
}
