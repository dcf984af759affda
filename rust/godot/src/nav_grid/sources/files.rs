//! Reads a text file or an image.

use glam::IVec2;
use godot::classes::file_access::ModeFlags;
use godot::classes::image::Format;
use godot::classes::{FileAccess, Image};
use godot::prelude::*;
use shamble_core::grid::text::{self, Legend};
use shamble_core::grid::{Grid, Region};

use super::reading::ReadResult;
use crate::support::space::to_core;

/// This is enough for the largest grid at four bytes per cell, with line ends and indentation.
const MAX_FILE_BYTES: u64 = 80 << 20;

/// The value of `Image.FORMAT_R16`, which is newer than the API that the extension is built
/// against.
const R16: i32 = 39;

pub fn read_file(path: &GString, legend: &Legend) -> ReadResult {
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or("the file cannot be opened")?;
    let length = file.get_length();
    if length > MAX_FILE_BYTES {
        return Err(format!("{length} bytes are more than any map takes").into());
    }
    let bytes = file.get_buffer(length as i64);
    Ok(text::parse_bytes(bytes.as_slice(), legend)?)
}

pub fn read_image(image: Option<Gd<Image>>) -> ReadResult {
    let image = image.filter(|image| !image.is_empty());
    let image = image.ok_or("the image is null or empty")?;
    let region = Region::new(IVec2::ZERO, to_core(image.get_size()))?;
    let mut copy = Image::new_gd();
    copy.copy_from(&image);
    if copy.is_compressed() && copy.decompress() != godot::global::Error::OK {
        return Err("the image cannot be decompressed; import it as Lossless".into());
    }
    let is_red_only = [Format::R8, Format::RH, Format::RF].contains(&copy.get_format())
        || copy.get_format().ord() == R16;
    // Godot weighs the colours differently for each format, so all go through RGBA8 first.
    copy.convert(Format::RGBA8);
    if is_red_only {
        copy.convert(Format::R8);
        let (size, reds) = (copy.get_size(), copy.get_data());
        let has_mipmaps = copy.has_mipmaps();
        copy.set_data(size.x, size.y, has_mipmaps, Format::L8, &reds);
    }
    copy.convert(Format::LA8);
    let data = copy.get_data();
    let (pixels, _) = data.as_slice().as_chunks::<2>();
    Ok(Grid::from_fn(region, |cell| {
        let [lightness, alpha] = pixels[(cell.y * region.size().x + cell.x) as usize];
        lightness.min(alpha) < 128
    }))
}
