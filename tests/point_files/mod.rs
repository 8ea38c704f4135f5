//! Point files as people save them: each gives the clean file's points, or names its fault.

mod columns;
mod counts;
mod dialects;
mod formats;
mod meaning;
mod rows;
mod units;

use shallow_ebm::files::{
    AngleUnit, Coordinates, PointFile, PointOptions, read_points, write_points,
};
use shallow_ebm::{Points, Stream};

/// Reads `text` under options spelt as on the command line, with `+` for `--keep` and `*` for
/// `--counts`. An error loses its folder.
fn read(text: impl AsRef<[u8]>, flags: &str) -> Result<PointFile, String> {
    let mut options = PointOptions::default();
    for flag in flags.split_whitespace() {
        match flag {
            "cartesian" => options.coordinates = Some(Coordinates::Cartesian),
            "lat-lon" => options.coordinates = Some(Coordinates::LatLon),
            "angle" => options.coordinates = Some(Coordinates::Angle),
            "normalize" => options.normalize = true,
            "degrees" => options.unit = Some(AngleUnit::Degrees),
            "radians" => options.unit = Some(AngleUnit::Radians),
            counts if counts.starts_with('*') => options.counts = Some(counts[1..].into()),
            keep if keep.starts_with('+') => options.keep.push(keep[1..].into()),
            columns => options.columns = columns.split(',').map(String::from).collect(),
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("points.csv");
    std::fs::write(&path, text).unwrap();
    let name = path.display().to_string();
    read_points(&path, &options).map_err(|error| error.to_string().replace(&name, "points.csv"))
}

fn assert_close(found: &[f64], expected: &[f64], case: &str) {
    let close = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-14);
    assert!(
        close && found.len() == expected.len(),
        "{case:?}: {found:?}"
    );
}

fn assert_all_give(expected: &[f64], cases: &[(&str, &str)]) {
    for (text, flags) in cases {
        let file = read(text, flags).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_close(file.points.values(), expected, text);
    }
}

/// Each case is refused, in words that include its third part.
fn assert_all_refused(cases: &[(&str, &str, &str)]) {
    for (text, flags, cause) in cases {
        let error = read(text, flags).expect_err(text);
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}

/// (30° N, 90° W), then (45° S, 22.5° E), from the half-angle formulas.
fn two_places() -> [f64; 6] {
    let root = 2f64.sqrt();
    let (cos, sin) = ((2.0 + root).sqrt() / 2.0, (2.0 - root).sqrt() / 2.0);
    [
        0.0,
        -3f64.sqrt() / 2.0,
        0.5,
        cos / root,
        sin / root,
        -1.0 / root,
    ]
}

#[test]
fn latitudes_and_longitudes_are_found_however_they_are_saved() {
    let cases = [
        ("lat,lon\n30,-90\n-45,22.5\n", ""),
        ("lat,long\r\n30,270\r\n-45,22.5", ""),
        ("\u{feff}LNG,Latitude\r-90,30\r22.5,-45\r", ""),
        ("30,-90\n-45,22.5\n", "lat-lon"),
        ("30;-90\n-45;22,5\n", "lat-lon"),
        ("30,0 -90,0\n-45,0 22,5\n", "lat-lon"),
        ("  30 \t -90\n -45   22.5  \n", "lat-lon"),
        ("30,\t-90\n-45,\t22.5\n", "lat-lon"),
        ("A\0,30,-90\nB,-45,22.5\n", "lat-lon"),
        ("A,30,-90\nB,-45,22.5\n", "lat-lon"),
        (",30,-90,\n,-45,22.5,\n", "lat-lon"),
        ("7,-90,30\n8,22.5,-45\n", "lat-lon 3,2"),
        ("a,b\n-90,30\n22.5,-45\n", "lat-lon B,A"),
        ("x,y\n-90,30\n22.5,-45\n", "lat-lon y,x"),
        ("lon,lat\n-90,30\n22.5,-45\n", "lon,lat"),
        ("lon,lat\n-90,30\n22.5,-45\n", "lat-lon 1,2"),
        ("# lon lat\n-90,30\n22.5,-45\n", "lat-lon"),
        (
            "# source\n\nlat,lon\n30,-90\n\n,\n# note\n-45,22.5\n,\n",
            "",
        ),
        ("Survey,2020,\n,,\nid,lat,lon\n1,30,-90\n2,-45,22.5\n", ""),
        (
            "2020 survey by lat and lon\nlat lon\n30 -90\n-45 22.5\n",
            "",
        ),
        ("sep=;\nlat;lon;2020\n30;-90;1\n-45;22,5;2\n", ""),
        ("lat,lon\ndeg N,deg E\n30,-90\n-45,22.5\n", ""),
        ("Longitude (°E)\tdecimalLatitude\n-90\t30\n22,5\t−45\n", ""),
        ("start_lon,start_lat\n-90,30\n22.5,-45\n", ""),
        ("x,y,lat_error,lat,lon\n1,2,3,30,-90\n1,2,3,-45,22.5\n", ""),
        ("lat,lon\n30°N,90° W\n45 S,22.5E\n", ""),
        ("\"lat\", \"lon\"\n\"30\", \"-90\"\n\"-45\", \"22.5\"\n", ""),
        ("n,lat,lon\n\"a, \"\"b\"\"\n1,2\",30,-90\n,-45,22.5\n", ""),
        ("n,lat,lon\n\"stray,30,-90\n\"b\",-45,22.5\n", ""),
        (
            "when\tlat\tlon\n2020 1 5\t30\t-90\n2020 1 6\t-45\t22.5\n",
            "",
        ),
    ];
    assert_all_give(&two_places(), &cases);
    let latin_1 = read(b"n,lat,lon\nS\xe3o,30,-90\nb,-45,22.5\n", "").unwrap();
    assert_close(latin_1.points.values(), &two_places(), "Latin-1");
}

#[test]
fn vectors_are_found_however_they_are_saved() {
    let cases = [
        ("0.6,0,-0.8\n0,1,0\n", ""),
        ("0,6;0;-0,8\n0;1;0\n", ""),
        ("6e-1 0 -8E-1\n+0 1. .0\n", ""),
        ("A title\n0.6,0,-0.8\n0,1,0\n", ""),
        ("u,v,w\n0.6,0,-0.8\n0,1,0\n", ""),
        (",a,b,c\n0,0.6,0,-0.8\n1,0,1,0\n", ""),
        ("id,Z,Y,X\n1,-0.8,0,0.6\n2,0,1,0\n", ""),
        ("x,y,z,w\n0.6,0,-0.8,5\n0,1,0,7\n", ""),
        ("x3,t,x1,x2\n-0.8,9,0.6,0\n0,9,0,1\n", ""),
        ("lat,lon,x,y,z\n1,2,0.6,0,-0.8\n1,2,0,1,0\n", "cartesian"),
        ("0.606,0,-0.808\n0,0.99,0\n", ""),
        ("3e300,0,-4e300\n0,1e-320,0\n", "normalize"),
    ];
    assert_all_give(&[0.6, 0.0, -0.8, 0.0, 1.0, 0.0], &cases);
    assert_all_give(&[0.5; 4], &[("w,x,y,z\n0.5,0.5,0.5,0.5\n", "")]);
}

#[test]
fn angles_are_found_however_they_are_saved() {
    let root = 2f64.sqrt();
    let expected = [
        (2.0 + root).sqrt() / 2.0,
        (2.0 - root).sqrt() / 2.0,
        0.0,
        -1.0,
    ];
    let cases = [
        ("22.5\n270\n", "angle"),
        ("angle\n22.5\n-90\n", ""),
        ("Angle (deg)\n22,5\n630\n", ""),
        ("wind\n22.5°\n270°\n", "angle"),
        ("hour,Wind direction\n1,22.5\n2,270\n", "angle"),
        ("1;22,5\n2;270\n", "angle 2"),
    ];
    assert_all_give(&expected, &cases);
}

#[test]
fn poles_duplicates_and_the_date_line_are_ordinary_points() {
    let expected = [
        [0.0, 0.0, 1.0],
        [0.0, 0.0, -1.0],
        [-1.0, 0.0, 0.0],
        [-1.0, 0.0, 0.0],
    ];
    let text = "lat,lon\n90,17\n-90,360\n0,180\n0,-180\n";
    assert_all_give(expected.as_flattened(), &[(text, "")]);
}

#[test]
fn a_mistyped_first_row_is_never_taken_for_a_header_or_a_title() {
    let rest = "\n10,20\n30,40\n50,60\n";
    let rows = [
        "1O,20",
        "10,2O",
        "1O,2O",
        "10 20",
        "10",
        "10,",
        ",20",
        "x,20",
        "NaN,NaN",
        "NA,NA",
        "#N/A,#N/A",
        "#DIV/0!,20",
        "10;20",
        "10.5.1,20",
        "(10),(20)",
    ];
    for (row, above) in rows
        .iter()
        .flat_map(|row| ["", "Title\n", "lat,lon\n"].map(|a| (row, a)))
    {
        let error = read(format!("{above}{row}{rest}"), "lat-lon").expect_err(row);
        let line = 1 + above.lines().count();
        assert!(
            error.contains(&format!("line {line}:")),
            "{above}{row}: {error}"
        );
    }
    for row in ["l20", "12O", "nan", "ca. 35", "\"\"", "-"] {
        let error = read(format!("{row}\n10\n20\n"), "angle").expect_err(row);
        assert!(error.contains("line 1:"), "{row}: {error}");
    }
}

#[test]
fn each_fault_is_named_with_its_line_and_its_remedy() {
    let cases = [
        ("", ""),
        ("lat,lon\n", ""),
        ("35.8,5.2\n10,20\n", ""),
        ("35.8\n10\n", ""),
        ("35,8\n10,5\n", "angle"),
        ("1,0,0\n0,1.05,0\n", ""),
        ("1,0,0\n0,0,0\n", "normalize"),
        ("1,0,0\n0,1\n0,0,1\n", ""),
        ("1,0,0\n\n0,NaN,1\n", ""),
        ("1,0,0\r\n0,1e999,1\r\n", ""),
        ("lat,lon\n1,2\n3,\n", ""),
        ("lat,lon\n1,2\n120,3\n", ""),
        ("120,3\n", "lat-lon"),
        ("lat,lon\n1,400\n", ""),
        ("lat,lon\n12 E,3 N\n", ""),
        ("lat,lon\n1,2\n12°75',3\n", ""),
        ("lat,lon\n35,8,5,2\n", ""),
        ("n,lat,lon\n\"a\nb\",1,2\nRome, Italy,3,4\n", ""),
        ("n,lat,lon\na,1,2\nb,3,4\nTotal,4,6\n", ""),
        ("lat;lon\n1,5;2.5\n", ""),
        ("1,234\t987\n", "normalize"),
        ("1.234;987\n", "normalize"),
        ("angle\n\"\"\n10\n", ""),
        ("0,1,2\n0.5,3.5,1.5\n", "normalize"),
        ("Survey 2020\n1 0\n0 1\n", ""),
        ("lat,height\n1,2\n", ""),
        ("lat,lon,Lat\n1,2,3\n", ""),
        ("x,y\n1,2\n", "lat-lon"),
        ("x1,x2,x4\n1,0,0\n", ""),
        ("x,y,z,w\n1,2,3,4\n", "normalize"),
        ("lat,lon\n1,2\n", ""),
        ("lat_rad,lon_rad\n1,2\n", "degrees"),
        ("angle,count\n10,3\n20,4\n", ""),
        ("10,20,30\n40,50,60\n", "lat-lon"),
        ("lat,Longitude (°W)\n1,2\n", ""),
        ("1,2,3\n", "lat-lon"),
        ("a,b\n1,2\n", "a,c"),
        ("1,2\n", "a,b"),
        ("1,2\n", "0,1"),
        ("a,b\n1,2\n", "a,1"),
    ];
    let report = cases.map(|(text, flags)| {
        let error = read(text, flags).expect_err(text);
        format!("{}\n    {error}", format!("{text:?} {flags}").trim_end())
    });
    insta::assert_snapshot!(report.join("\n"));
}

#[test]
fn a_number_far_down_a_column_of_labels_is_not_ignored() {
    let error = read("1,0,\n".repeat(500) + "1,0,5\n", "normalize").unwrap_err();
    assert!(error.contains("line 501: column 3"), "{error}");
}

#[test]
fn lines_passed_over_and_angles_past_a_turn_are_noted() {
    let notes = |text: &str| read(text, "").unwrap().notes.join("\n");
    assert_eq!(notes("# source\nangle\n10\n20\n\n"), "");
    let texts = ["Wind\nangle\n10\n\n#20\n30\n", "angle\n10\n370\n725\n"];
    insta::assert_snapshot!(texts.map(notes).join("\n"), @r"
    line 1, `Wind`, was passed over as text above the data
    2 lines among the points, from line 4 on, are blank or comments, and gave no point
    angles reach 725 degrees in size, and were taken modulo 360
    ");
}

#[test]
fn written_points_read_back_with_no_options() {
    use Coordinates::{Angle, Cartesian, LatLon};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("points.csv");
    for (coordinates, dimension) in [(Cartesian, 2), (Cartesian, 12), (LatLon, 3), (Angle, 2)] {
        let points = Points::uniform(300, dimension, &mut Stream::new(1));
        write_points(&path, &points, coordinates).unwrap();
        let file = read_points(&path, &PointOptions::default()).unwrap();
        assert_eq!((file.coordinates, file.notes.len()), (coordinates, 0));
        assert_close(
            file.points.values(),
            points.values(),
            &coordinates.to_string(),
        );
    }
    let near_zero = Points::on_circle([0.01, 0.1]);
    write_points(&path, &near_zero, Angle).unwrap();
    let file = read_points(&path, &PointOptions::default()).unwrap();
    assert_close(file.points.values(), near_zero.values(), "near 0°");
    assert!(write_points(&path, &Points::on_circle([0.0]), LatLon).is_err());
}

#[test]
fn any_jumble_of_pieces_gives_unit_vectors_or_a_message() {
    let pieces = [
        "1", "0", "0.6", "-0,8", ",", ",", ";", "\t", " ", "\n", "\n", "\r", "\"", "#", "lat",
        "lon", "x", "y", "x1", "angle", "deg", "°", "é", "N", "NaN",
    ];
    let flags = ["", "normalize", "lat-lon", "angle", "normalize 2,1", "x,y"];
    let (mut stream, mut accepted) = (Stream::new(2), 0);
    for case in 0..6000 {
        let pieces = (0..1 + case % 17).map(|_| pieces[stream.below(pieces.len())]);
        let text: String = pieces.collect();
        if let Ok(file) = read(&text, flags[case % flags.len()]) {
            accepted += 1;
            assert!(!file.points.is_empty(), "{text:?}");
            assert!(Points::new(file.points.into_matrix()).is_ok(), "{text:?}");
        }
    }
    assert!(accepted > 20, "only {accepted} jumbles reached the points");
}
