//! Random places, written in random dialects, give the same places or a refusal: never others.

use shallow_ebm::Stream;

use super::read;

fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
    choices[stream.below(choices.len())]
}

/// A column: its name, and its cell for each place.
type Column = (String, Vec<String>);

/// One coordinate, given in whole seconds of arc, in the columns that a notation spreads it over.
fn spell(seconds: &[i64], axis: usize, name: &str, notation: usize, mark: &str) -> Vec<Column> {
    let column = |name: String, cell: &dyn Fn(i64) -> String| {
        let cells = seconds.iter().map(|&s| cell(s).replace('.', mark));
        (name, cells.collect())
    };
    let degrees = |s: i64| format!("{:.10}", s as f64 / 3600.0);
    let letter = |s: i64| [["N", "S"], ["E", "W"]][axis][usize::from(s < 0)];
    let whole = |s: i64| format!("{}{}", if s < 0 { "-" } else { "" }, s.abs() / 3600);
    let parts = |s: i64| (s.abs() / 3600, s.abs() / 60 % 60, s.abs() % 60);
    let minutes = |s: i64| format!("{:.8}", (s.abs() % 3600) as f64 / 60.0);
    let text = |s, gap| {
        format!(
            "{}°{gap}{}′{gap}{}″{gap}{}",
            parts(s).0,
            parts(s).1,
            parts(s).2,
            letter(s)
        )
    };
    let own = |cell: &dyn Fn(i64) -> String| vec![column(name.into(), cell)];
    let letters = |name: &str| column(name.into(), &|s| letter(s).into());
    let unsigned = column(name.into(), &|s| degrees(s.abs()));
    match notation {
        0 => own(&|s| format!("{}{}", degrees(s.abs()), letter(s))),
        1 => own(&|s| format!("{}° {}", degrees(s.abs()), letter(s))),
        2 => own(&|s| text(s, "")),
        3 => own(&|s| text(s, " ")),
        4 => own(&|s| format!("{}°{}'", whole(s), minutes(s))),
        5 => vec![unsigned, letters(["NS", "EW"][axis])],
        6 => vec![letters("side"), unsigned],
        7 => vec![
            column(format!("{name}_deg"), &whole),
            column(format!("{name}_min"), &minutes),
        ],
        8 => vec![column(format!("{name}_rad"), &|s| {
            (s as f64 / 3600.0).to_radians().to_string()
        })],
        9 if axis == 0 => vec![column(format!("co-{name}"), &|s| degrees(90 * 3600 - s))],
        9 => vec![column(format!("{name}_west"), &|s| degrees(-s))],
        _ => own(&degrees),
    }
}

/// A file of the places, each a latitude and a longitude, and the flags to read it with.
fn write(places: &[Vec<i64>; 2], stream: &mut Stream) -> (String, &'static str) {
    let count = places[0].len();
    let (separator, mark) = (
        pick(stream, &[",", ", ", ";", "\t", "|", " ", "   "]),
        pick(stream, &[".", ".", ","]),
    );
    let names = [
        ["lat", "lon"],
        ["Latitude", "Longitude"],
        ["start_lat", "start_lng"],
        ["dec", "ra"],
        ["v", "u"],
        ["y", "x"],
    ];
    let (names, notation) = (pick(stream, &names), stream.below(16));
    // Only a header can tell of radians, of a colatitude, or of the longitude coming first.
    let header = pick(
        stream,
        &[Some(""), Some(""), Some(""), Some("# "), Some("#"), None],
    );
    let notation = if header.is_none() && matches!(notation, 8 | 9) {
        10
    } else {
        notation
    };
    let mut groups =
        Vec::from([0, 1].map(|axis| spell(&places[axis], axis, names[axis], notation, mark)));
    if header.is_some() && stream.below(2) == 0 {
        groups.reverse();
    }
    let labels = [
        "a",
        "Old Town",
        "Rome, IT",
        "#7",
        "\"big",
        "12\"",
        "two\nlines",
        "",
        "x|y",
        "NA",
    ];
    let awkward = pick(stream, &[1, 1, 3, labels.len()]);
    let extras: [Column; 3] = [
        (
            "name".into(),
            (0..count)
                .map(|_| pick(stream, &labels[..awkward]).into())
                .collect(),
        ),
        (
            "depth".into(),
            (0..count)
                .map(|_| format!("{}{mark}5", stream.below(80)))
                .collect(),
        ),
        (
            pick(stream, &["id", "Unnamed: 0", "k"]).into(),
            (1..=count).map(|k| k.to_string()).collect(),
        ),
    ];
    for extra in extras {
        if stream.below(3) == 0 {
            groups.insert(stream.below(groups.len() + 1), vec![extra]);
        }
    }

    let (columns, quoting) = (groups.concat(), stream.below(4));
    let line = |cell: &dyn Fn(&Column) -> String| {
        let quote = |cell: String| {
            let is_needed = cell.is_empty()
                || cell.contains(['"', '\n', '#'])
                || cell.contains(&separator[..1]);
            match quoting == 0 || (quoting < 3 && is_needed) {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                // Unquoted, a line break would leave no table at all.
                false => cell.replace('\n', " "),
            }
        };
        Vec::from_iter(columns.iter().map(cell).map(quote)).join(separator)
    };
    let mut lines = vec![
        pick(
            stream,
            &[
                "",
                "",
                "Field notes\n",
                "# source: a survey\n\n",
                "\u{feff}",
            ],
        )
        .to_owned(),
    ];
    lines.extend(header.map(|start| format!("{start}{}\n", line(&|column| column.0.clone()))));
    lines.extend(header.map(|_| pick(stream, &["", "", "", "--------\n", "\n"]).into()));
    lines.extend((0..count).map(|row| line(&|column| column.1[row].clone()) + "\n"));
    let text = lines
        .concat()
        .replace('\n', pick(stream, &["\n", "\r\n", "\r"]));
    (text, pick(stream, &["", "lat-lon", "lat-lon"]))
}

#[test]
fn any_dialect_gives_the_same_points_or_a_refusal() {
    const CASES: usize = 2000;
    let (mut stream, mut accepted) = (Stream::new(3), 0);
    for _ in 0..CASES {
        // Some files lie within one quarter of the globe, where no range gives a mistake away.
        let (count, is_local) = (2 + stream.below(9), stream.below(2) == 0);
        let places = [89, 179].map(|most: usize| {
            let (most, shift) = if is_local {
                (60 * 3600, 0)
            } else {
                (2 * most * 3600, most * 3600)
            };
            Vec::from_iter((0..count).map(|_| stream.below(most) as i64 - shift as i64))
        });
        let (text, flags) = write(&places, &mut stream);
        let Ok(file) = read(&text, flags) else {
            continue;
        };
        accepted += 1;
        assert_eq!(file.points.len(), count, "{flags}\n{text:?}");
        for (row, point) in file.points.rows().enumerate() {
            let [lat, lon] = [0, 1].map(|axis| (places[axis][row] as f64 / 3600.0).to_radians());
            let truth = [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()];
            let is_same =
                point.len() == 3 && point.iter().zip(truth).all(|(a, b)| (a - b).abs() < 1e-9);
            assert!(is_same, "row {row} under {flags:?} of\n{text:?}");
        }
    }
    // A reader that refused everything would pass the rest.
    assert!(accepted > CASES / 3, "only {accepted} files were read");
}
