//! Degrees or radians: the file says, the user says, or the size of the angles does.

use std::f64::consts::PI;

use super::formats::npy;
use super::{assert_all_give, assert_all_refused, assert_close, read, two_places};

const QUESTION: &str = "add --unit degrees or --unit radians";

#[test]
fn angles_that_could_be_radians_stop_the_reading() {
    let texts = [
        "angle\n1\n",
        "angle\n-12.6\n12.6\n",
        "lat,lon\n1.6,3.1\n-1.5708,-12.5\n",
        "colatitude,lon\n3.14,6\n",
        // A remark is never applied, but it outweighs the size of the angles.
        "# in degrees\nangle\n1\n",
        "# unwrapped, in radians\nangle\n1\n40\n",
    ];
    assert_all_refused(&texts.map(|text| (text, "", QUESTION)));
    let array = npy("<f8", false, "(1,)", &3f64.to_le_bytes());
    assert!(read(&array, "angle").unwrap_err().contains(QUESTION));
    let file = read(&array, "angle radians").unwrap();
    assert_close(file.points.values(), &[3f64.cos(), 3f64.sin()], "array");
}

#[test]
fn degrees_need_no_flag_if_the_file_says_so_or_they_are_too_large() {
    let at = |degrees: f64| [degrees.to_radians().cos(), degrees.to_radians().sin()];
    let cases = [
        ("angle\n3\n", "degrees"),
        ("angle_deg\n3\n", ""),
        ("Angle (°)\n3\n", "degrees"),
        ("angle\ndegrees\n3\n", ""),
        ("angle\n3°\n", ""),
        ("angle,unit\n3,deg\n", ""),
        ("# errors in radians\nangle\n3\n", "degrees"),
        ("# errors in radians\nangle_deg\n3\n", ""),
    ];
    assert_all_give(&at(3.0), &cases);
    assert_all_give(&at(12.7), &[("angle\n12.7\n", "")]);
    let north = [at(1.7)[0], 0.0, at(1.7)[1]];
    assert_all_give(&north, &[("lat,lon\n1.7,0\n", "")]);
    let cases = [
        ("lat,lon\n0N,3E\n", ""),
        ("decimalLatitude,decimalLongitude\n0,3\n", ""),
        (r#"{"type": "Point", "coordinates": [3, 0]}"#, ""),
        ("ra,dec\n3,0\n", "degrees"),
    ];
    assert_all_give(&[at(3.0)[0], at(3.0)[1], 0.0], &cases);
}

#[test]
fn radians_are_read_if_the_file_or_the_user_says_so() {
    let rows = |lat: [f64; 2]| format!("{},{}\n{},{}\n", lat[0], -PI / 2.0, lat[1], PI / 8.0);
    let places = rows([PI / 6.0, -PI / 4.0]);
    for (header, flags) in [
        ("lat,lon\n", "radians"),
        ("", "lat-lon radians"),
        ("# in radians\n", "lat-lon radians"),
        ("lat_rad,lon_rad\n", ""),
        ("Latitude (radians),Longitude (radians)\n", "radians"),
        ("lat,lon\nrad,rad\n", ""),
        ("lat,lon\n# rad rad\n", ""),
        ("dec_rad,ra_rad\n", ""),
    ] {
        assert_all_give(&two_places(), &[(&format!("{header}{places}"), flags)]);
    }
    let polar = format!("colat,lon\n{}", rows([PI / 3.0, 0.75 * PI]));
    assert_all_give(&two_places(), &[(&polar, "radians")]);
    let poles = "lat,lon\n1.5708,6.2832\n-1.6,-6.3\n";
    assert_all_give(&[0.0, 0.0, 1.0, 0.0, 0.0, -1.0], &[(poles, "radians")]);
    let cases = [("angle,unit\n2,rad\n", ""), ("angle_rad\n2\n", "")];
    assert_all_give(&[2f64.cos(), 2f64.sin()], &cases);
    assert_all_give(
        &[20f64.cos(), 20f64.sin()],
        &[("angle_rad\n20\n", "radians")],
    );
}

#[test]
fn units_that_disagree_or_are_neither_stop_the_reading() {
    let late = format!("angle,unit\n{}2,rad\n", "100,deg\n".repeat(500));
    assert_all_refused(&[
        ("angle_deg\n1\n", "radians", "column angle_deg says"),
        ("angle\n1°\n", "radians", "`1°` on line 2 says"),
        ("angle_rad\n1\n", "degrees", "column angle_rad says"),
        ("lat_rad,lon_deg\n1,2\n", "", "one unit"),
        (&late, "", "`rad` on line 502"),
        ("rad_dir\n250\n", "angle", "large for that"),
        (
            "lat,lon\n1.6,0\n1.61,0\n",
            "radians",
            "line 3: latitude `1.61` radians",
        ),
        ("angle (mrad)\n1\n", "radians", "`mrad`"),
        ("# in mrad\nangle\n100\n", "radians", "mrad"),
        ("angle (rad/s)\n1\n", "", "not a plain angle"),
        ("angle (pi rad)\n1\n", "", "`pi`"),
        ("1,2\n", "normalize radians", "--unit is for angles"),
    ]);
}
