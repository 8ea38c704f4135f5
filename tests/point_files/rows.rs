//! Every row gives its own point, or stops the reading: codes, transposed tables and hidden rows.

use super::{assert_all_give, assert_all_refused, assert_close, read, two_places};

#[test]
fn a_whole_turn_among_signed_angles_is_a_code() {
    assert_all_refused(&[
        ("phi\n-64.2\n360.0\n120\n", "angle phi", "line 3: `360`"),
        ("angle\n1.2\n360\n5.9\n", "radians", "line 3: `360`"),
        ("angle\n1.2\n99\n5.9\n", "radians", "line 3: `99`"),
    ]);
    assert_all_give(&[0.0, 1.0, 1.0, 0.0], &[("angle\n90\n360\n", "")]);
    let winding = [0.0, -1.0, 0.0, -1.0, 1.0, 0.0];
    assert_all_give(&winding, &[("angle\n-90\n270\n360\n", "")]);
}

#[test]
fn a_table_with_a_point_in_each_column_is_told_to_be_transposed() {
    let gradients = "0 1 0.6 0 -0.8\n0 0 0.8 0.6 0\n0 0 0 0.8 0.6\n";
    assert_all_refused(&[
        (gradients, "", "columns are the unit vectors"),
        (gradients, "normalize", "columns are the unit vectors"),
        ("1 2 3 4 5\n5 3 1 2 2\n", "", "transpose"),
        ("10,20,30\n40,50,60\n", "lat-lon", "transpose"),
        ("10 20 30 40\n", "angle", "transpose"),
    ]);
    // The rows of eigenvectors are points, though each column has length 1.
    let file = read("0.6,0\n0.8,0.6\n0,0.8\n", "normalize").unwrap();
    assert_close(
        file.points.values(),
        &[1.0, 0.0, 0.8, 0.6, 0.0, 1.0],
        "tall",
    );
}

#[test]
fn a_code_for_a_missing_value_is_no_angle() {
    for code in [
        "999", "-999", "9999.9", "990", "888", "-32768", "1e20", "-99", "361\n361",
    ] {
        let text = format!("angle\n10\n350\n{code}\n20\n");
        assert_all_refused(&[(&text, "", "line 4"), (&text, "", "missing")]);
    }
    assert_all_refused(&[("x,y\n1,2\n-9999,3\n", "normalize", "missing")]);
    let axes = format!("angle\n{}-99\n", "10\n170\n".repeat(10));
    assert_all_refused(&[
        (&axes, "", "line 22"),
        ("angle\n-0.1\n200\n-99\n", "", "line 4"),
        ("angle\n10\n999\n-999\n9999\n-9999\n", "", "missing"),
    ]);
    let winding: String = (0..40).map(|k| format!("{}\n", 37 * k)).collect();
    assert_eq!(read(&winding, "angle").unwrap().points.len(), 40);
}

#[test]
fn no_row_hides_in_a_quote_or_a_comment() {
    assert_all_refused(&[
        (
            "n\tlat\tlon\na\t1\t2\n\"b\t3\t4\nc\t5\t6\nd 12\"\t7\t8\n",
            "",
            "line 3: a quote",
        ),
        (
            "lat,lon,n\n1,2,\"b\n3,4,d 12\"\n5,6,e\n",
            "",
            "line 2: a quote",
        ),
        (
            "lat,lon,\"n\n1,2,b\n3,4,d 12\"\n5,6,e\n",
            "",
            "line 1: a quote",
        ),
        ("n,lat,lon\na,1,2\n#10 well,3,4\n", "", "line 3"),
        ("n,lat,lon\n#9,1,2\nb,3,4\n", "", "line 2"),
        ("#9,1,2\nb,3,4\n", "lat-lon", "line 1"),
        ("n,lat,lon\n#9,1,2\n#10,3,4\n", "", "comment"),
    ]);
    let notes = read("lat,lon\n10,20\n#3,4\n\n", "").unwrap().notes;
    assert_eq!(notes, ["line 3 is blank or a comment, and gave no point"]);
}

#[test]
fn kept_columns_come_back_as_text() {
    let text = "id,name,lat,lon\n007,\"Rome, \"\"IT\"\"\",30,-90\n\n8,,-45,22.5\n";
    let file = read(text, "+name +1").unwrap();
    assert_close(file.points.values(), &two_places(), text);
    let column = |name: &str, cells: [&str; 2]| (name.into(), cells.map(String::from).to_vec());
    assert_eq!(
        file.kept,
        [
            column("name", ["Rome, \"IT\"", ""]),
            column("id", ["007", "8"])
        ]
    );
    assert_all_refused(&[(text, "+town", "--keep can pick from id, name")]);
}
