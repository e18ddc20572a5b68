//! Reads a run's inputs from files, and writes its results to them.

use std::fmt::Display;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};
use wavescope_core::Diagnostic;
use wavescope_run::{Outcome, Picture, Settings, Slot, Upload, WaveMap};

use super::arguments::{BoundFile, Inputs, Outputs};
use crate::output::{Guard, cannot_write};
use crate::sources::Sources;

pub fn settings(inputs: &Inputs) -> Result<Settings, Diagnostic> {
    let &Inputs { groups, size, vertices, elements, budget, .. } = inputs;
    let values = inputs.set.iter().cloned().collect();
    let mut settings =
        Settings { groups: Some(groups), size, vertices, elements, budget, values, ..Settings::default() };
    let mut add = |slot, upload| settings.uploads.entry(slot).or_default().push(upload);
    for &BoundFile { slot: (set, binding), ref path } in &inputs.buffer {
        add(Slot::Binding(set, binding), Upload::Bytes(read(path)?));
    }
    for &BoundFile { slot: (set, binding), ref path } in &inputs.image {
        let picture = decode(&read(path)?).map_err(|error| cannot_read(path, error))?;
        add(Slot::Binding(set, binding), Upload::Picture(picture));
    }
    if let Some(path) = &inputs.push_constants {
        add(Slot::PushConstants, Upload::Bytes(read(path)?));
    }
    Ok(settings)
}

/// A buffer may replace a buffer, and a picture an image, to update it in place. No other input is replaced.
pub fn check_outputs(inputs: &Inputs, outputs: &Outputs, sources: &Sources) -> Result<(), Diagnostic> {
    let guard = |bound: &[BoundFile]| {
        let data = bound.iter().map(|file| &file.path).chain(&inputs.push_constants);
        Guard::new(sources.names().into_iter().map(PathBuf::from).chain(data.cloned()))
    };
    let (from_buffers, from_pictures) = (guard(&inputs.image), guard(&inputs.buffer));
    outputs.save.iter().try_for_each(|saved| from_buffers.check(&saved.path))?;
    outputs.picture.iter().chain(&outputs.heat_map).try_for_each(|path| from_pictures.check(path))
}

pub fn save(outputs: &Outputs, outcome: &Outcome) -> Result<(), Diagnostic> {
    for (position, BoundFile { slot, path }) in outputs.save.iter().enumerate() {
        let elements = &outcome.resources.bindings[slot];
        let earlier = outputs.save[..position].iter().filter(|saved| saved.slot == *slot).count();
        let bytes = elements[earlier % elements.len()].bytes().unwrap_or_default();
        fs::write(path, bytes).map_err(|error| cannot_write(path, error))?;
    }
    for (index, path) in outputs.picture.iter().enumerate() {
        let lack = || format!("the run has {} colour targets and storage images", outcome.pictures.len());
        write_picture(path, &outcome.pictures.get(index).ok_or_else(|| cannot_write(path, lack()))?.1)?;
    }
    outputs.heat_map.iter().try_for_each(|path| {
        let heat = outcome.waves.as_ref().map(WaveMap::heat);
        write_picture(path, &heat.ok_or_else(|| cannot_write(path, "only a fragment shader has a heat map"))?)
    })
}

fn cannot_read(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {cause}", path.display()))
}

fn read(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    fs::read(path).map_err(|error| cannot_read(path, error))
}

fn decode(bytes: &[u8]) -> Result<Picture, Box<dyn std::error::Error>> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    let mut reader = decoder.read_info()?;
    let size = reader.info().size().into();
    Picture::check_size(size)?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut bytes)?;
    if frame.color_type == ColorType::GrayscaleAlpha {
        bytes = bytes.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    Ok(Picture { size, bytes })
}

fn write_picture(path: &Path, picture: &Picture) -> Result<(), Diagnostic> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, picture.size[0], picture.size[1]);
    encoder.set_color(ColorType::Rgba);
    encoder.set_depth(BitDepth::Eight);
    let encoded = encoder.write_header().and_then(|mut writer| writer.write_image_data(&picture.bytes));
    encoded.map_err(|error| cannot_write(path, error))?;
    fs::write(path, file).map_err(|error| cannot_write(path, error))
}
