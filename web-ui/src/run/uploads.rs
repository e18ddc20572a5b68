//! Reads the user's files as buffers or as pictures. The browser decodes the pictures, so it takes any format it knows.

use gloo::file::File;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use wavescope_run::{Picture, Source, Upload};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageBitmap};

const MOST_FILE_BYTES: u64 = 64 << 20;
/// A larger picture is scaled down.
const MOST_ACROSS: u32 = 1024;

pub async fn read(file: &File, source: Source) -> Result<Upload, String> {
    let upload = if file.size() > MOST_FILE_BYTES {
        Err(format!("it is larger than {} MiB", MOST_FILE_BYTES >> 20))
    } else if source == Source::Texture {
        picture(file).await.map(Upload::Picture).map_err(|_| "the browser does not know it as a picture".into())
    } else {
        gloo::file::futures::read_as_bytes(file).await.map(Upload::Bytes).map_err(|error| error.to_string())
    };
    upload.map_err(|cause| format!("{} was not read: {cause}", file.name()))
}

async fn picture(file: &File) -> Result<Picture, JsValue> {
    let decoding = gloo::utils::window().create_image_bitmap_with_blob(file.as_ref())?;
    let bitmap: ImageBitmap = JsFuture::from(decoding).await?.unchecked_into();
    let divisor = bitmap.width().max(bitmap.height()).div_ceil(MOST_ACROSS).max(1);
    let size = [bitmap.width(), bitmap.height()].map(|length| length.div_ceil(divisor));
    let context = context_of(&gloo::utils::document().create_element("canvas")?.unchecked_into(), size)?;
    let [width, height] = size.map(f64::from);
    context.draw_image_with_image_bitmap_and_dw_and_dh(&bitmap, 0.0, 0.0, width, height)?;
    Ok(Picture { size, bytes: context.get_image_data(0.0, 0.0, width, height)?.data().0 })
}

/// Gives the canvas this size, which clears it.
pub fn context_of(canvas: &HtmlCanvasElement, [width, height]: [u32; 2]) -> Result<CanvasRenderingContext2d, JsValue> {
    canvas.set_width(width);
    canvas.set_height(height);
    Ok(canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into())
}
