//! The first bytes of a file tell its format, before the rest is loaded.

use crate::files::text::decode;

/// Whether a text that opens with `top` is JSON, and not a table. A format that is not read is named.
pub(super) fn is_json(top: &[u8]) -> Result<bool, String> {
    let text = decode(top).to_lowercase();
    let text = text.replace(|c: char| c.is_whitespace() || c == '\u{1e}', "");
    let opens = |starts: &str| starts.split(' ').any(|start| text.starts_with(start));
    // A table may have a stray NUL in a label, or all its labels in another encoding.
    let odd = text.matches(|c| c < '\t' || c == '\u{fffd}').count();
    let is_binary = text.contains(|c| c < '\t') && 4 * odd > text.chars().count();
    Err(unread(match top {
        _ if opens("{\"") => return Ok(true),
        [b'P', b'K', 3, 4, ..] => "a ZIP archive, such as .xlsx, .ods, .npz or .kmz",
        [0xd0, 0xcf, 0x11, ..] => "an Excel .xls workbook",
        [0x1f, 0x8b, ..] => "compressed with gzip, as .gz and .rds are",
        _ if opens("par1\x15") => "a Parquet file",
        _ if opens("simple=t") => "a FITS file",
        _ if opens("%pdf-") => "a PDF document",
        _ if opens("[[ [{") => "a JSON array or a printed list",
        _ if opens("<?xml <kml <gpx <html <!doctype <table") => "XML, such as KML, GPX or HTML",
        _ if is_binary => "binary (HDF5, NetCDF, a shapefile, UTF-16 without its mark or the like)",
        _ => return Ok(false),
    }))
}

pub(super) fn unread(format: &str) -> String {
    format!("it is {format}, which is not read; save the points as CSV, as .npy or as GeoJSON")
}
