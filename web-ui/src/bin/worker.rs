//! The worker that compiles for the page.

fn main() {
    wavescope_web::serve_page();
}
