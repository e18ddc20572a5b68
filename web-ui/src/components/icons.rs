//! The small pictures on buttons, as paths in a square of 16.

use yew::prelude::*;

#[derive(Clone, Copy)]
pub enum Icon {
    Download,
    HalfDisc,
    Link,
    Moon,
    Pin,
    Search,
    Sun,
}

impl Icon {
    pub fn html(self) -> Html {
        let d = match self {
            Icon::Download => "M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
            Icon::HalfDisc => "M8 2a6 6 0 0 0 0 12A6 6 0 0 0 8 2v12M9.5 3v10M11 3.5v9M12.5 5v6",
            Icon::Link => "M6.5 5H5a3 3 0 0 0 0 6h1.5M9.5 5H11a3 3 0 0 1 0 6H9.5M5.5 8h5",
            Icon::Moon => "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a5 5 0 0 0 7 7z",
            Icon::Pin => "M5 2h6M6 2v4.5L4 10h8l-2-3.5V2M8 10v4.5",
            Icon::Search => "M7 2.5a4.5 4.5 0 0 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14",
            Icon::Sun => {
                "M8 5a3 3 0 0 0 0 6 3 3 0 0 0 0-6M8 1v1M8 14v1M1 8h1M14 8h1M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1"
            }
        };
        html! { <svg class="glyph" viewBox="0 0 16 16" aria-hidden="true"><path {d} /></svg> }
    }
}
