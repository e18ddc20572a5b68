//! The worker that compiles for the page.

fn main() {
    wavescope_web::serve(|task| wavescope_web::compile(&task, wavescope_web::now_ms));
}
