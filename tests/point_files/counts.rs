//! A file with counts is the file with its rows repeated, and counts are never passed over unasked.

use super::formats::npy;
use super::{assert_all_give, assert_all_refused, read};

#[test]
fn counts_repeat_their_rows() {
    let repeated = read("id,angle\na,10\na,10\nc,30\nc,30\nc,30\n", "+id").unwrap();
    let counted = read("id,angle,n\na,10,2\nb,20,0\nc,30,3.0\n", "+id *n").unwrap();
    assert_eq!(counted, repeated);
    let cases = [
        ("10,2\n20,0\n30,3\n", "angle *2"),
        ("Birds,wind\n2,10\n3,30\n", "angle *birds"),
        ("10.000 2.000\n30.000 3.000\n", "angle *2"),
    ];
    assert_all_give(repeated.points.values(), &cases);
    let numbers = [2, 10, 3, 30].map(i64::to_le_bytes).concat();
    let array = read(npy("<i8", false, "(2, 2)", &numbers), "angle *1").unwrap();
    assert_eq!(array.points, repeated.points);
    let vectors = [("a,count,b\n3,2,4\n", "normalize *count")];
    assert_all_give(&[0.6, 0.8, 0.6, 0.8], &vectors);
}

#[test]
fn a_column_that_looks_like_counts_stops_the_reading() {
    let late = format!("angle,count\n{}20,2\n", "10,1\n".repeat(500));
    let cases = [
        ("angle,count\n10,1\n20,2\n30,3\n", ""),
        ("\"\",\"angle\",\"Freq\"\n\"1\",20,0\n", ""),
        ("year,lat,lon,n\n2020,10,20,7\n", ""),
        ("species,lat,lon,bird_count\ntern,10,20,7\n", ""),
        ("angle,frequency\n10,0.25\n20,0.75\n", ""),
        ("wind,count\n20,7\n", "angle"),
        ("a,b,count\n0.5,1.5,7\n", "normalize"),
        (&late, ""),
    ];
    assert_all_refused(&cases.map(|(text, flags)| (text, flags, "looks like counts")));
}

#[test]
fn other_columns_and_counts_that_are_left_out_stop_nothing() {
    let cases = [
        ("angle,count\n90,7\n180,2\n", "angle 1"),
        ("angle,count\n90,1\n180,1\n", ""),
        ("n,angle\n1,90\n2,180\n", ""),
        ("angle,frequency\n90,2.4\n180,5.1\n", ""),
        ("angle,stars,review_count\n90,4,70\n180,5,2\n", ""),
        ("angle,E,N\n90,4000,7000\n180,5000,2000\n", ""),
    ];
    assert_all_give(&[0.0, 1.0, -1.0, 0.0], &cases);
}

#[test]
fn a_count_is_a_whole_number_and_the_total_has_a_limit() {
    for (count, cause) in [
        ("2.5", "line 3: `2.5` is no count"),
        ("-1", "line 3: `-1` is no count"),
        ("", "line 3: column n"),
        ("NA", "line 3: column n holds `NA`"),
        ("\"1,000\"", "digits alone"),
        ("1.000", "digits alone"),
        ("9999999", "limit of 10000000"),
        ("1e300", "limit of 10000000"),
    ] {
        assert_all_refused(&[(&format!("angle,n\n10,2\n20,{count}\n"), "*n", cause)]);
    }
    let wide = format!("{}1000001\n", "0.1,".repeat(100));
    assert_all_refused(&[
        (&wide, "*101", "limit of 1000000 points"),
        ("angle,n\n20,0\n", "*n", "no points"),
        ("angle,n\n20,1\n", "*angle", "is a coordinate"),
        (
            "angle,n\n20,1\n",
            "*count",
            "--counts can pick from angle, n",
        ),
    ]);
}
