//! A NumPy array of shape (n, D), or (n,) for angles. It has no names, so position decides.

use std::io::Read;

use npyz::{DType, NpyFile, Order, TypeChar, half::f16};

use super::columns::check_width;
use super::layout::Layout;
use super::options::PointOptions;
use super::rows::quoted;
use super::values::Values;

const DAMAGED: &str = "the .npy array is damaged or cut short; save it again";

pub(super) fn read(mut source: impl Read, options: &PointOptions) -> Result<Values, String> {
    let file = NpyFile::new(&mut source).map_err(|_| DAMAGED)?;
    let load = loader(&file.dtype())?;
    let (rows, width) = match *file.shape() {
        _ if !options.keep.is_empty() => return Err("an array has no text to --keep".into()),
        [0, ..] | [_, 0] => return Err("it holds no points: the array is empty".into()),
        [rows] => (rows as usize, 1),
        [rows, width] => (rows as usize, width as usize),
        ref shape => Err(format!(
            "the array has shape {shape:?}; reshape it to one row for each point"
        ))?,
    };
    // The shape is judged first, so that an array past the limit is never loaded.
    let layout = Layout::nameless(width);
    let counts = layout.counts(options)?;
    let mut places = layout.asked_for(&options.columns, "--columns")?;
    let spare = width - usize::from(counts.is_some());
    let found = Some(places.len()).filter(|&n| n > 0).unwrap_or(spare);
    let coordinates = options.coordinates.unwrap_or_default();
    let shape = format!("the array of shape ({rows}, {width}) gives {found}");
    check_width(coordinates, found, rows, &shape)?;
    if places.is_empty() {
        places.extend((0..width).filter(|&c| Some(c) != counts));
    }
    layout.refuse_overlap(&places, counts)?;

    let is_by_column = file.order() == Order::Fortran;
    let is_whole = |all: &Vec<f64>| Some(all.len()) == rows.checked_mul(width);
    let numbers = load(file).filter(is_whole).ok_or(DAMAGED)?;
    if source.read_exact(&mut [0]).is_ok() {
        let remedy = "join them with np.concatenate, and save once";
        return Err(format!("the file holds several arrays; {remedy}"));
    }
    let (down, across) = if is_by_column { (1, rows) } else { (width, 1) };
    let at = |row: usize, column: usize| numbers[row * down + column * across];
    let rises = |&&c: &&usize| (1..rows).all(|row| at(row, c) - at(row - 1, c) == 1.0);
    let is_unpicked = options.columns.is_empty() && rows >= 5 && found > 1;
    if is_unpicked && let Some(column) = places.iter().find(rises).map(|c| c + 1) {
        let remedy = "pick the coordinates with --columns";
        return Err(format!("column {column} numbers the rows; {remedy}"));
    }
    let point = |row| places.iter().map(move |&column| at(row, column));
    Ok(Values {
        coordinates,
        columns: places.iter().map(|&column| layout.label(column)).collect(),
        numbers: (0..rows).flat_map(point).collect(),
        counts: counts.map(|column| (0..rows).map(|row| at(row, column)).collect()),
        places: (1..=rows).collect(),
        place: "row",
        is_positional: true,
        ..Values::default()
    })
}

type Loader<R> = fn(NpyFile<R>) -> Option<Vec<f64>>;

/// How to load the numbers of an array of this type.
fn loader<R: Read>(dtype: &DType) -> Result<Loader<R>, String> {
    let kind = match dtype {
        DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
        _ => None,
    };
    let remedy = match kind {
        Some((TypeChar::Float, 8)) => return Ok(|file| all(file, |x: f64| x)),
        Some((TypeChar::Float, 4)) => return Ok(|file| all(file, shortest_decimal)),
        Some((TypeChar::Float, 2)) => return Ok(|file| all::<f16>(file, f64::from)),
        Some((TypeChar::Int, 8)) => return Ok(|file| all(file, |x: i64| x as f64)),
        Some((TypeChar::Int, 4)) => return Ok(|file| all::<i32>(file, f64::from)),
        Some((TypeChar::Int, 2)) => return Ok(|file| all::<i16>(file, f64::from)),
        Some((TypeChar::Int, 1)) => return Ok(|file| all::<i8>(file, f64::from)),
        Some((TypeChar::Uint, 1)) => return Ok(|file| all::<u8>(file, f64::from)),
        Some((TypeChar::Bool, _)) => return Ok(|file| all::<bool>(file, f64::from)),
        Some((TypeChar::Complex, _)) => "save np.column_stack([a.real, a.imag])",
        Some(_) => "save it as plain numbers, with .astype(float)",
        None => "save its fields as columns, as in np.column_stack([a['lat'], a['lon']])",
    };
    let dtype = quoted(&dtype.descr());
    Err(format!("the array holds {dtype}; {remedy}"))
}

fn all<T: npyz::Deserialize>(file: NpyFile<impl Read>, widen: fn(T) -> f64) -> Option<Vec<f64>> {
    file.data().ok()?.map(|x| x.ok().map(widen)).collect()
}

/// A cast would make 0.1 into 0.10000000149, and so hide a decimal grid or a missing-value code.
fn shortest_decimal(x: f32) -> f64 {
    x.to_string().parse().unwrap_or(f64::NAN)
}
