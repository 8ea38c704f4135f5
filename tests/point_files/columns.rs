//! Which columns are coordinates, where names do not say: position, counters and row names.

use super::{assert_all_give, assert_all_refused, assert_close, read, two_places};

#[test]
fn position_decides_only_where_there_are_no_names() {
    assert_all_refused(&[
        ("a,b\n10,20\n", "lat-lon", "--columns"),
        ("theta,phi\n10,20\n", "lat-lon", "--columns"),
        ("theta,phi\n10,20\n", "normalize", "--columns"),
        ("# phi theta\n10 20\n", "lat-lon", "--columns"),
        ("#foo,bar\n10,20\n", "lat-lon", "--columns"),
        (
            "# longitude and latitude of each site\n10,20\n",
            "lat-lon",
            "--columns",
        ),
        (
            "date,speed,wind\nd0,3.0,N\nd1,3.7,NE\n",
            "angle",
            "--columns",
        ),
        ("d0,3.0,N\nd1,3.7,NE\n", "angle", "--columns"),
        ("speed,direction\n3.0,N\n3.7,NE\n", "angle", "compass"),
        ("e0,e1,e2,score\n1,2,3,0.5\n", "normalize", "column score"),
    ]);
    let cases = [
        ("# my places\n30 -90\n-45 22.5\n", "lat-lon"),
        ("inc,dec\n30,-90\n-45,22.5\n", "lat-lon inc,dec"),
    ];
    assert_all_give(&two_places(), &cases);
}

#[test]
fn the_defaults_of_other_programs_are_read() {
    let cases = [
        (
            "#ID|Latitude|Longitude|Place\na|30|-90|Here, There\nb|-45|22.5|Far, 1\n",
            "",
        ),
        ("tags,lat,lon\n1|2|3|4|5,30,-90\n6|7|8|9|0,-45,22.5\n", ""),
        ("\"lat\" \"lon\"\n\"1\" 30 -90\n\"7\" -45 22.5\n", ""),
        (
            "\"n\" \"lat\" \"lon\"\n\"a b\" \"\" 30 -90\n\"c\" \"d e\" -45 22.5\n",
            "",
        ),
        ("\"\",\"lat\",\"lon\"\n\"1\",30,-90\n\"2\",-45,22.5\n", ""),
        ("lat\tlon\nsite a\t30\t-90\nsite b\t-45\t22.5\n", ""),
        (",0,1\n0,30,-90\n1,-45,22.5\n", "lat-lon"),
        ("  lon  lat\n----- ----\n  -90   30\n 22.5  -45\n", ""),
        (
            "| lat | lon |\n|---|---|\n| 30 | -90 |\n| -45 | 22.5 |\n",
            "",
        ),
        ("name,lat,lon\n\"x\ny\",30,-90\n\"x\ny\",-45,22.5\n", ""),
        (
            "name,lat,lon\n\"#1\",30,-90\n# 2,0,0\n\"#3\",-45,22.5\n",
            "",
        ),
    ];
    assert_all_give(&two_places(), &cases);
    let buoy = "#YY  MM WDIR WSPD\n#yr  mo degT m/s\n2022 01  90 5.1\n2022 01 180 5.1\n";
    let cases = [(buoy, "WDIR"), (buoy, "angle WDIR"), (buoy, "angle")];
    assert_all_give(&[0.0, 1.0, -1.0, 0.0], &cases);
}

#[test]
fn under_a_header_a_first_row_of_0_is_a_point() {
    let angles = format!("0\n{}", "90.0\n".repeat(12));
    let file = read(format!("angle\n{angles}"), "").unwrap();
    assert_close(&file.points.values()[..4], &[1.0, 0.0, 0.0, 1.0], "0, 90");
    assert_all_refused(&[(&angles, "angle", "may number the columns")]);
}

#[test]
fn a_column_that_numbers_the_rows_is_no_coordinate() {
    let rows = |ids: [u32; 6]| ids.map(|id| format!("{id},1.5,0.0,-2.0\n")).concat();
    let (counting, shuffled) = (rows([1, 2, 3, 4, 5, 6]), rows([4, 9, 2, 7, 1, 3]));
    let texts = [
        format!(",0,1,2\n{shuffled}"),
        format!("Unnamed: 0,e0,e1,e2\n{shuffled}"),
        format!("sample_id,a,b,c\n{shuffled}"),
        format!("t,a,b,c\n{counting}"),
        format!("V1 V2 V3\n{}", counting.replace(',', " ")),
        format!("0,1,2\n{}", "1.5,0.0,-2.0\n".repeat(6)),
        counting.clone(),
    ];
    let expected = [0.6, 0.0, -0.8].repeat(6);
    assert_all_give(
        &expected,
        &texts.each_ref().map(|text| (&text[..], "normalize")),
    );
    let notes = read(&counting, "normalize").unwrap().notes;
    assert_eq!(notes, ["column 1 numbers the rows, and is no coordinate"]);
    let transect = read("1,5\n2,5\n3,5\n4,5\n5,5\n", "lat-lon").unwrap();
    assert!(transect.notes[0].starts_with("column 1 goes up by one"));
    assert_all_refused(&[
        (&shuffled, "normalize", "column 1"),
        (
            "1,5.5\n2,6.5\n3,1.5\n4,2.5\n5,8.5\n",
            "normalize",
            "numbers the rows",
        ),
        // A header that has lost its last name is not R's.
        (
            "id,lat,lon\n1,30,60,5\n2,31,61,5\n3,32,62,5\n",
            "",
            "4 cells",
        ),
    ]);
}

#[test]
fn row_names_are_never_coordinates_though_the_last_column_is_empty() {
    let cases = [
        (
            "\"lat\"\t\"lon\"\t\"note\"\n\"7\"\t30\t-90\t\n\"2\"\t-45\t22.5\t\n",
            "",
        ),
        ("lat,lon,note\nRome,30,-90,\nOslo,-45,22.5,\n", ""),
        // These rows only end in a separator.
        ("lat,lon,depth\n30,-90,5,\n-45,22.5,6,\n", ""),
        ("z,lat,lon,depth\nRome,30,-90,5,\nOslo,-45,22.5,6,\n", ""),
        ("id,lat,lon,depth\n1,30,-90,5,\n2,-45,22.5,6,\n", ""),
        (
            "\"lat\",\"lon\",\"z\"\n\"30\",\"-90\",\"5\",\n\"-45\",\"22.5\",\"6\",\n",
            "",
        ),
    ];
    assert_all_give(&two_places(), &cases);
    let rows = "\n1,30.5,-90,\n4,-45,22.5,\n5,10,20,\n";
    let quoted = "\"depth\",\"lat\",\"lon\",\"note\"\n\"7\",5,30,-90,\n";
    assert_all_refused(&[
        (&format!("lat,lon,note{rows}"), "", "row names"),
        ("angle,note\n1,30,\n2,40,\n3,50,\n", "", "row names"),
        (quoted, "", "row names"),
    ]);
    // Each of the message's two remedies gives its own reading.
    for (header, latitude) in [("id,lat,lon,note", 30.5f64), ("lat,lon,note,", 1.0)] {
        let file = read(format!("{header}{rows}"), "").unwrap();
        assert_close(
            &file.points.row(0)[2..],
            &[latitude.to_radians().sin()],
            header,
        );
    }
}
