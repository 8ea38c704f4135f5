//! A NumPy array of shape (n, D), or (n,) for angles. It has no names, so position decides.

use std::io::Read;

use npyz::{DType, NpyFile, Order, TypeChar, half::f16};

use super::layout::{Column, Layout};
use super::{options::PointOptions, values::Values};
use crate::files::text::quoted;

const DAMAGED: &str = "the .npy array is damaged or cut short; save it again";

pub(super) fn read(mut source: impl Read, options: &PointOptions) -> Result<Values, String> {
    let file = NpyFile::new(&mut source).map_err(|_| DAMAGED)?;
    let (rows, width) = match *file.shape() {
        _ if !options.keep.is_empty() => refuse!("an array has no text to --keep"),
        [0, ..] | [_, 0] => refuse!("it holds no points: the array is empty"),
        [rows] => (rows as usize, 1),
        [rows, width] => (rows as usize, width as usize),
        ref shape => refuse!("the array has shape {shape:?}; reshape it to one row for each point"),
    };
    // The type and the shape are judged first, so that an array past the limit is never loaded.
    let (load, mut table) = (loader(&file.dtype())?, Layout::default());
    table.most_cells = width;
    let (mut point, counts) = table.picked(options)?;
    let spare = width - usize::from(counts.is_some());
    let found = Some(point.len()).filter(|&n| n > 0).unwrap_or(spare);
    let kind = options.coordinates.unwrap_or_default();
    let shape = format!("the array of shape ({rows}, {width}) gives {found}");
    kind.check_width(found, rows, &shape)?;

    let is_by_column = file.order() == Order::Fortran;
    let is_whole = |all: &Vec<f64>| Some(all.len()) == rows.checked_mul(width);
    let numbers = load(file).filter(is_whole).ok_or(DAMAGED)?;
    if source.read_exact(&mut [0]).is_ok() {
        refuse!("the file holds several arrays; join them with np.concatenate, and save once");
    }
    let (down, across) = if is_by_column { (1, rows) } else { (width, 1) };
    let at = |row: usize, c: &Column| numbers[row * down + c.place * across];
    if point.is_empty() {
        point = table.matching(|&c| Some(c) != counts);
        let rises = |c: &&Column| (1..rows).all(|row| at(row, c) - at(row - 1, c) == 1.0);
        if let Some(column) = point.iter().find(rises).filter(|_| rows >= 5 && found > 1) {
            refuse!("column {column} numbers the rows; pick the coordinates with --columns");
        }
    }
    let mut values = Values::new(kind, &point, "row");
    for row in 0..rows {
        values.numbers.extend(point.iter().map(|c| at(row, c)));
        values.counts.extend(counts.map(|c| at(row, &c)));
        values.places.push(row + 1);
    }
    Ok(values)
}

type Loader<R> = fn(NpyFile<R>) -> Option<Vec<f64>>;

/// How to load the numbers of an array of this type.
fn loader<R: Read>(dtype: &DType) -> Result<Loader<R>, String> {
    let DType::Plain(kind) = dtype else {
        refuse!("the array holds records; save its fields as columns, with np.column_stack");
    };
    let holds = format!("the array holds {}", quoted(&dtype.descr()));
    Ok(match (kind.type_char(), kind.size_field()) {
        (TypeChar::Float, 8) => |file| all(file, |x: f64| x),
        (TypeChar::Float, 4) => |file| all(file, shortest_decimal),
        (TypeChar::Float, 2) => |file| all::<f16>(file, f64::from),
        (TypeChar::Int, 8) => |file| all(file, |x: i64| x as f64),
        (TypeChar::Int, 4) => |file| all::<i32>(file, f64::from),
        (TypeChar::Int, 2) => |file| all::<i16>(file, f64::from),
        (TypeChar::Int, 1) => |file| all::<i8>(file, f64::from),
        (TypeChar::Uint, 1) => |file| all::<u8>(file, f64::from),
        (TypeChar::Bool, _) => |file| all::<bool>(file, f64::from),
        (TypeChar::Complex, _) => refuse!("{holds}; save np.column_stack([a.real, a.imag])"),
        _ => refuse!("{holds}; save it as plain numbers, with .astype(float)"),
    })
}

fn all<T: npyz::Deserialize>(file: NpyFile<impl Read>, widen: fn(T) -> f64) -> Option<Vec<f64>> {
    file.data().ok()?.map(|x| x.ok().map(widen)).collect()
}

/// A cast would make 0.1 into 0.10000000149, and so hide a decimal grid or a missing-value code.
fn shortest_decimal(x: f32) -> f64 {
    x.to_string().parse().unwrap_or(f64::NAN)
}
