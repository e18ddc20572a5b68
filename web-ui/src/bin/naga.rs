//! The worker that holds naga. The page loads it when WGSL or a view first calls for it.

fn main() {
    wavescope_web::serve(|job| wavescope_wgsl::translate(&job));
}
